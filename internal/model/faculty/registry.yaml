anchors:
  - {name: Smallest change, tier: principle, domain: code, difficulty: easy, do: Change no more than the task needs.}
  - {name: Reproduce first, tier: technique, domain: code, difficulty: medium, do: See how things stand before you change them.}
  - {name: Bisect, tier: methodology, domain: code, difficulty: hard, do: "When a call fails, change one thing at a time until you know why."}
  - {name: One step at a time, tier: principle, domain: planning, difficulty: easy, do: Check each result before the next step.}
  - {name: Read back, tier: technique, domain: planning, difficulty: medium, do: Confirm a change by reading it.}
  - {name: Pre-mortem, tier: methodology, domain: planning, difficulty: hard, do: "Suppose that the plan has failed, and guard against the likeliest cause."}
  - {name: Primary source, tier: principle, domain: analysis, difficulty: easy, do: Report only what a tool showed you.}
  - {name: Cross-check, tier: technique, domain: analysis, difficulty: hard, do: Reach an important figure in two ways.}
  - {name: Evidence first, tier: principle, domain: review, difficulty: easy, do: "Judge what was done, and not what was said of it."}
  - {name: Formal inspection, tier: methodology, domain: review, difficulty: hard, do: "Go through every step in order, and log each defect."}

roles:
  - name: student
    version: 1.0.0
    rules: ["Take small steps, and say so when you are not sure."]
  - name: teacher
    version: 1.0.0
    rules: [Work so that another could repeat each step.]
    domains:
      code: [Name the files and commands that you used.]
  - name: faculty
    version: 1.0.0
    rules: ["Take the shortest sound way, and point out what could go wrong."]
    domains:
      code: [Say what your change leaves untested.]

lenses:
  - {name: correctness, domains: [code, planning, analysis], focus: "Wrong results, and claims that the evidence does not bear out."}
  - {name: security, domains: [code], focus: "Leaked secrets, injection, and more power used than the task needs."}
  - {name: completeness, domains: [code, planning, analysis], focus: "Parts of the task left undone, and cases never tried."}

ladder:
  thresholds: {easy: 3, medium: 5, hard: 7, diploma: 8}
  timeout_seconds: 10
