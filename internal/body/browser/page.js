// Runs in the page. Returns the page as a teacher sees it, or else why the action was not taken.
({ action, target, value, origins }) => {
  const maxText = 8000, maxControls = 100, maxLabel = 200, maxURL = 2000;
  const cut = (text, size) => text.slice(0, size).toWellFormed();
  const tidy = (text) => cut((text ?? "").replace(/\s+/g, " ").trim(), maxLabel);

  const kindOf = (element) => {
    if (element.matches("a[href]")) return element.protocol === "javascript:" ? "button" : origins.includes(element.origin) ? "link" : "outside link";
    if (element.matches("[type=checkbox], [type=radio]")) return "checkbox";
    if (element.matches("button, summary, [role=button], [type=submit], [type=button], [type=reset], [type=image]")) return "button";
    return "field";
  };
  const labelOf = (element, kind) =>
    [element.ariaLabel, element.labels?.[0]?.innerText, kind !== "field" && element.innerText, kind === "button" && element.value, element.placeholder, element.title, element.name]
      .map((text) => tidy(typeof text === "string" ? text : "")).find(Boolean) ?? "";

  const counts = {};
  const controls = [...document.querySelectorAll("a[href]:not(svg *), button, summary, [role=button], input:not([type=file]), textarea, select")]
    .filter((element) => element.checkVisibility({ visibilityProperty: true }) && !element.matches(":disabled"))
    .map((element) => {
      const kind = kindOf(element);
      counts[kind] = (counts[kind] ?? 0) + 1;
      return { element, kind, ref: `${kind} ${counts[kind]}`, label: labelOf(element, kind) };
    });

  if (action === "read") {
    const text = (document.body?.innerText ?? "").replace(/\s*\n\s*/g, "\n").trim();
    return { page: {
      url: cut(location.href, maxURL),
      status: performance.getEntriesByType("navigation")[0]?.responseStatus,
      title: tidy(document.title),
      content: cut(text, maxText),
      controls: controls.slice(0, maxControls).map(({ element, kind, ref, label }) => ({
        ref, label,
        href: kind.endsWith("link") ? cut(element.getAttribute("href"), maxLabel) : "",
        value: kind === "field" && element.type !== "password" ? tidy(element.value) : "",
        checked: element.checked === true,
      })),
      truncated: text.length > maxText || controls.length > maxControls,
    } };
  }

  const fitting = controls.filter(({ kind }) => (kind === "field") === (action === "fill"));
  const control = fitting.find(({ ref }) => ref === target) ?? fitting.find(({ label }) => label && label.toLowerCase() === tidy(target).toLowerCase());
  if (!control) return { problem: `the page has nothing called ${JSON.stringify(tidy(target))} to ${action}` };
  const { element, kind } = control;
  if (kind === "outside link") return { outside: cut(element.href, maxURL) };

  if (action === "click") {
    (kind === "link" ? element : element.form)?.setAttribute("target", "_self"); // there is only one tab
    element.click();
    return {};
  }
  if (element.readOnly) return { problem: "the field is read-only" };
  if (element.options) {
    const option = [...element.options].find((option) => option.label === value || option.value === value);
    if (!option) return { problem: `the options are: ${cut([...element.options].map((option) => option.label).join(", "), maxText)}` };
    value = option.value;
  }
  element.focus();
  Reflect.set(Object.getPrototypeOf(element), "value", value, element); // frameworks shadow the element's own setter
  for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, { bubbles: true }));
  return {};
}
