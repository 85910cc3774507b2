// How the recent runs went.

const latestRated = data.health.runs.findLast((run) => run.abstention !== null);

function runTrouble() {
  const trouble = spaced([
    lastRun.rejected > 0 && `rejected ${counted(lastRun.rejected, "row")}, which may hold cases`,
    lastRun.drifted && "left an unusual share of problems with no concept",
  ], ", and ");
  return trouble.length > 0 && [`Run ${lastRun.run} `, trouble, ". ", link({ ...FROM_THE_TOP, tab: "runs" }, "See the runs.")];
}

function showRuns() {
  const { runs, reasons, phrases } = data.health;
  const figure = (title, name) => ({ title, kind: "number", show: (row) => whole(row[name]) });
  const rate = (run) => (run.abstention === null ? "–" : element("span", { className: run.drifted ? "alert" : "" }, percent(run.abstention)));
  return element(
    "section", { id: "list" },
    heading("Recent runs"),
    element(
      "p", { id: "health-note" },
      `Run ${lastRun.run} finished at ${lastRun.finished} UTC, and rejected ${whole(lastRun.rejected)} of ${counted(lastRun.read, "row")}. `,
      !latestRated || latestRated.usual === null ? "No earlier run has this model and these decisions, so drift cannot be judged."
        : element(
          "span", { className: latestRated.drifted ? "alert" : "" },
          `The abstention rate ${latestRated.drifted ? "has drifted" : "is steady"}: ${percent(latestRated.abstention)} `
          + `in run ${latestRated.run}, against ${percent(latestRated.usual)} before.`,
        ),
    ),
    table("runs", [
      figure("Run", "run"), { title: "Finished, UTC", kind: "number", show: (run) => run.finished },
      { title: "Model", kind: "optional", show: (run) => run.model.slice(0, 8) },
      figure("Rows", "read"), figure("Scored", "scored"), figure("Rejected", "rejected"), figure("Not English", "notEnglish"),
      { title: "Abstention rate", kind: "number", show: rate },
    ], runs.toReversed()),
    element("h3", {}, "Rejected rows"),
    table("reasons", [{ title: "Reason", show: (row) => row[0] }, figure("Rows", 1), figure("Last added in run", 2)], reasons) || note("None."),
    element("h3", {}, "Frequent phrases with no concept"),
    note(!data.hasText ? NO_TEXT : phrases.length ? 'These read as medical, and the model abstained. "mcn review" lets you decide them.' : "None."),
    table("phrases", [
      { title: "Phrase", show: (row) => row[0] }, figure("Posts", 1), { title: "Example", show: (row) => quiet(marked(...row[2])) },
    ], phrases),
  );
}
