package dev.slipway.addons.release;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.addons.graph.StepState;
import dev.slipway.addons.history.History;
import dev.slipway.addons.history.ReleaseRecords;
import dev.slipway.addons.history.Revision;
import dev.slipway.helm.chart.ChartFiles;
import dev.slipway.helm.chart.Login;
import dev.slipway.helm.chart.Versions;
import dev.slipway.helm.render.RenderFailure;
import dev.slipway.helm.render.RenderedChart;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.Excerpts;
import dev.slipway.model.preview.Preview.Change;
import dev.slipway.model.preview.Preview.Impact;
import dev.slipway.process.ProgramFailure;
import dev.slipway.process.TaskHandle;
import dev.slipway.process.Threads;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Says what a pass would do to a release. It writes nothing, and shows no value. */
public record ReleasePreview(Note note, History history, ReleaseRecords records) {
  private static final int VALUES_NAMED = 10;
  private static final Duration RENDER_LIMIT = Duration.ofMinutes(1);

  /** The release and, for an upgrade, its objects; nothing if it is as the spec asks. */
  public List<Change> ofWanted(Recipe recipe, Secrets secrets, Charts charts, TaskHandle asker) {
    String chart = recipe.release().chart();
    if (!history.exists()) {
      return only(
          Impact.CREATE,
          "install "
              + chart
              + " "
              + requireNonNullElse(recipe.release().version(), "in its newest version"));
    }
    Revision latest = history.latest().orElseThrow();
    Optional<StepState> obstacle = OtherChart.obstacle(chart, note, history, records);
    if (obstacle.isPresent()) {
      return only(Impact.HELD, obstacle.get().message());
    }
    Inputs inputs;
    try {
      inputs = Inputs.read(recipe, secrets);
    } catch (IllegalArgumentException e) {
      return only(Impact.HELD, ErrorMessages.describe(e));
    }
    if (!latest.is(Revision.DEPLOYED)) {
      return only(
          Impact.UPDATE, "recover it: revision " + latest.number() + " is " + latest.status());
    }
    if (inputs.matches(history, note.deployed)) {
      return List.of();
    }
    Change summary = summary(inputs, latest);
    try {
      UpgradePlan plan = plan(inputs, secrets, charts, asker);
      Optional<String> hold =
          plan.crds
              .storedVersionDropped()
              .or(
                  () ->
                      Optional.of("it waits for approval, since it would " + plan.lossesInBrief())
                          .filter(why -> !plan.losses().isEmpty()));
      return Stream.concat(
              Stream.of(
                  hold.map(why -> change(Impact.HELD, summary.detail() + ": " + why))
                      .orElse(summary)),
              plan.changes().stream())
          .toList();
    } catch (RenderFailure | ProgramFailure | IllegalArgumentException e) {
      return only(Impact.FAIL, summary.detail() + ": " + e.getMessage());
    }
  }

  /** Empty if the release is gone, or would be left in place. */
  public Optional<Change> ofUnwanted(String setUid) {
    if (!history.installedBy(setUid)) {
      return Optional.empty();
    }
    return Optional.of(
        new Losses(note, history, records)
            .ofUninstall()
            .filter(held -> !note.approved)
            .map(
                held ->
                    change(
                        Impact.HELD,
                        "it holds " + held + ", so it is uninstalled only after approval"))
            .orElseGet(() -> change(Impact.DELETE, "uninstall")));
  }

  private UpgradePlan plan(Inputs inputs, Secrets secrets, Charts charts, TaskHandle asker) {
    Login login = inputs.login(secrets);
    Path chart = charts.fetch(inputs.chart(note, history, login), login);
    RenderedChart rendered =
        Threads.resultOf(
            charts.render(
                chart,
                inputs.toRender(chart, history, true, false),
                records.target().api(),
                inputs.secrets(history),
                asker),
            RENDER_LIMIT,
            "helm");
    return new UpgradePlan(
        note, history, records, rendered, inputs.valuesFor(() -> ChartFiles.values(chart)));
  }

  private Change summary(Inputs inputs, Revision latest) {
    String chart = inputs.recipe().release().chart();
    String version = requireNonNullElse(inputs.version(note.deployed, history), "the newest");
    if (!latest.chart().equals(chart) || !Versions.same(version, latest.chartVersion())) {
      return change(
          Impact.UPGRADE,
          "upgrade from "
              + latest.chart()
              + " "
              + latest.chartVersion()
              + " to "
              + chart
              + " "
              + version);
    }
    Set<String> paths = ValuePaths.changed(latest.values(), inputs.valuesFor(latest::chartValues));
    return change(
        Impact.UPDATE,
        paths.isEmpty()
            ? "upgrade from another repository"
            : "upgrade with other values for " + Excerpts.list(paths, VALUES_NAMED));
  }

  private List<Change> only(Impact impact, String detail) {
    return List.of(change(impact, detail));
  }

  private Change change(Impact impact, String detail) {
    return new Change(note.ref(), impact, detail, null);
  }
}
