tabs.push({
  name: "Export",
  applies: () => true,
  draw() {
    const ids = [...new Set(view.subjects.filter((subject) => subject.export).flatMap(lineage).flatMap((subject) => subject.export))];
    const withheld = view.subjects.filter((subject) => subject.withheld);
    const progress = el("div", { ariaLive: "polite" });
    async function download() {
      const lines = [];
      for (const id of ids) lines.push(await stored(id).arrayBuffer(), "\n");
      const href = URL.createObjectURL(new Blob(lines, { type: "application/jsonl" }));
      el("a", { href, download: "evidence.jsonl" }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    }
    return [
      ids.length === 0 ? muted("There is nothing to export.") : [
        el("p", {}, `This page carries ${plural(ids.length, "document")}, exactly as checked. To recompute the figures yourself, download and run:`),
        block("supervisor verify evidence.jsonl"),
        el("button.primary", { id: "download", onclick: () => fillLater(progress, download) }, "Download evidence.jsonl"),
        progress,
      ],
      ids.length > 0 && withheld.length > 0 && [
        heading("Left out"),
        paged(withheld, 50, (page) => table(["Subject", "Why"], page.map((s) => [`${s.kind} ${s.name} (${s.file})`, s.withheld]))),
      ],
    ];
  },
});
