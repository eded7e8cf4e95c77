const disputed = ({ skills = [] }) => skills.filter((skill) => skill.advocate === "dissent");

tabs.push({
  name: "Dissent",
  applies: (subject) => subject.kind === "curriculum" && subject.grid && makesClaim(subject),
  count: (subject) => disputed(subject).length,
  draw(subject) {
    const skills = disputed(subject);
    if (skills.length === 0) return muted("The curriculum records no dissent.");
    const entry = (skill) => [skillRow(subject, skill), dissentOn(subject, skill)];
    return paged(skills, 20, (page) => page.map(entry), "Skills");
  },
});
