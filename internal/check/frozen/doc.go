// Package frozen is the root of the code that stored files are checked against, and whose output can never change.
//
// A pack or a guide names the compiler that wrote it, and is verified by compiling it again. So the packages here
// have their own copies of every word list and pattern, and import only plain building blocks. A better rendering is
// a new version elsewhere, which moves here once it is released.
package frozen
