async function download() {
  const lines = [];
  for (const id of view.export.documents) lines.push(await stored(id).arrayBuffer(), "\n");
  const href = URL.createObjectURL(new Blob(lines, { type: "application/jsonl" }));
  el("a", { href, download: view.export.file }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

tabs.push({
  name: "Export",
  applies: () => true,
  draw() {
    const { documents, file, status, ...commands } = view.export;
    const withheld = view.subjects.filter((subject) => subject.withheld);
    const progress = el("div", { ariaLive: "polite" });
    const isEnough = status === view.status;
    return [
      !documents
        ? muted("There is nothing to export.")
        : [
            el("p", {}, `This page carries ${plural(documents.length, "document")}, exactly as checked.`),
            el("button.primary", { id: "download", onclick: () => fillLater(progress, download) }, `Download ${file}`),
            progress,
            !isEnough &&
              notice(
                `The download cannot confirm this page's verdict: on its own it is ${status}. `,
                "It lacks whatever is withheld, and the other files and the signature of a pack or guide.",
              ),
          ],
      el(
        "p",
        {},
        "To reach the verdict ",
        badge(view.status),
        ` yourself, run this on the ${isEnough ? "download" : "original input"}:`,
      ),
      el("pre", { id: "command" }, isEnough ? commands.command : commands.original_command),
      !isEnough && commands.reads_stdin && muted("The report read from stdin, so give this command the same input."),
      commands.needs_files &&
        muted("The policy's charter and key files are not in this page. Use copies that you trust."),
      documents &&
        withheld.length > 0 && [
          heading("Left out"),
          paged(withheld, 50, (page) =>
            table(
              ["Subject", "Why"],
              page.map((s) => [`${s.kind} ${s.name} (${s.file})`, s.withheld]),
            ),
          ),
        ],
    ];
  },
});
