package pack

import "bytes"

// pagesV2 returns the pages of version 1 under the marker of version 2, which differs only in its skills.
func pagesV2(c *curriculum, f form, skills []compiled) []file {
	pages := pagesV1(c, f, skills)
	for n := range pages {
		pages[n].markdown = bytes.Replace(pages[n].markdown, []byte(indexMarker+"1"), []byte(indexMarker+"2"), 1)
	}
	return pages
}
