package dev.slipway.addons.release;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.addons.cluster.TargetCluster;
import dev.slipway.addons.context.ChartLoader;
import dev.slipway.addons.context.SecretReader;
import dev.slipway.addons.history.ReleaseHistory;
import dev.slipway.addons.history.ReleaseRevision;
import dev.slipway.addons.history.ReleaseStorage;
import dev.slipway.addons.plan.ReleaseDefinition;
import dev.slipway.addons.progress.TrackedItem;
import dev.slipway.helm.chart.ChartFiles;
import dev.slipway.helm.chart.Login;
import dev.slipway.helm.chart.Versions;
import dev.slipway.helm.render.RenderFailure;
import dev.slipway.helm.render.RenderedChart;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.apply.DesiredObject;
import dev.slipway.kube.fields.FieldManager;
import dev.slipway.kube.health.TaskState;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.Excerpts;
import dev.slipway.model.Obstacle;
import dev.slipway.model.preview.Preview.Change;
import dev.slipway.model.preview.Preview.Impact;
import dev.slipway.process.ProgramFailure;
import dev.slipway.process.TaskHandle;
import dev.slipway.process.Threads;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Works out what a run would do to a release. It writes nothing, and shows no value. */
public record ReleasePreview(TrackedItem tracked, ReleaseHistory history, ReleaseStorage storage) {
  private static final int VALUES_NAMED = 10;
  private static final Duration RENDER_LIMIT = Duration.ofMinutes(1);

  /** The release and, for an upgrade, its objects; nothing if it is as the spec asks. */
  public List<Change> ofWanted(
      ReleaseDefinition definition, SecretReader secrets, ChartLoader charts, TaskHandle caller) {
    String chart = definition.release().chart();
    if (!history.exists()) {
      return only(
          Impact.CREATE,
          "install "
              + chart
              + " "
              + requireNonNullElse(definition.release().version(), "in its newest version"));
    }
    ReleaseRevision latest = history.latest().orElseThrow();
    Optional<Obstacle> obstacle = ChartChangeCheck.obstacle(chart, tracked, history, storage);
    if (obstacle.isPresent()) {
      return only(Impact.HELD, obstacle.get().message());
    }
    ReleaseInputs inputs;
    try {
      inputs = ReleaseInputs.read(definition, secrets);
    } catch (IllegalArgumentException e) {
      return only(Impact.HELD, ErrorMessages.describe(e));
    }
    if (!latest.is(ReleaseRevision.DEPLOYED)) {
      return only(
          Impact.UPDATE, "recover it: revision " + latest.number() + " is " + latest.status());
    }
    if (inputs.matches(history, tracked.deployed)) {
      return tracked.deployed == null ? adoption(latest) : List.of();
    }
    Change summary = summary(inputs, latest);
    try {
      UpgradePlan plan = plan(inputs, secrets, charts, caller);
      Optional<String> hold = plan.crds.storedVersionDropped();
      if (hold.isEmpty() && !plan.losses().isEmpty()) {
        hold = Optional.of("it waits for approval, since it would " + plan.describeLosses());
      }
      Change first =
          hold.map(why -> change(Impact.HELD, summary.detail() + ": " + why)).orElse(summary);
      return Stream.concat(Stream.of(first), plan.changes().stream()).toList();
    } catch (RenderFailure | ProgramFailure | IllegalArgumentException e) {
      return only(Impact.FAIL, summary.detail() + ": " + e.getMessage());
    }
  }

  /** Empty if the release is gone, or would be left in place. */
  public Optional<Change> ofUnwanted(String setUid) {
    if (!history.installedBy(setUid)) {
      return Optional.empty();
    }
    Optional<String> loss = new DataLossCheck(tracked, history, storage).ofUninstall();
    if (loss.isEmpty() || tracked.approved) {
      return Optional.of(change(Impact.DELETE, "uninstall"));
    }
    String detail = "it holds " + loss.get() + ", so it is uninstalled only after approval";
    return Optional.of(change(Impact.HELD, detail));
  }

  /** A release is healed once it is adopted, so earlier edits to its objects are undone. */
  private List<Change> adoption(ReleaseRevision latest) {
    TargetCluster target = storage.target();
    List<Change> changes = new ArrayList<>(only(Impact.NOTE, "it is adopted with no upgrade"));
    latest
        .manifestsByName()
        .forEach(
            (object, manifest) -> {
              if (target.type(object).isEmpty()
                  || TaskState.of(manifest) != null
                  || DriftHealer.optsOutOfHealing(manifest)) {
                return;
              }
              ObjectId id = target.id(object);
              DesiredObject wanted =
                  target.desiredObject(
                      object,
                      manifest,
                      TargetCluster.markOf(tracked.namespace, tracked.name),
                      target.autoscaledFields(id));
              ObjectNode live = target.read(object).orElse(null);
              if (live == null) {
                changes.add(
                    new Change(
                        id.ref(), Impact.CREATE, "the release has it, and it was deleted", null));
              } else if (storage.mayManage(live)
                  && !DriftHealer.optsOutOfHealing(live)
                  && target.writer(FieldManager.HELM).differs(wanted, live)) {
                changes.add(
                    new Change(
                        id.ref(),
                        Impact.UPDATE,
                        "it differs from the release, and is put back",
                        null));
              }
            });
    return changes;
  }

  private UpgradePlan plan(
      ReleaseInputs inputs, SecretReader secrets, ChartLoader charts, TaskHandle caller) {
    Login login = inputs.login(secrets);
    Path chart = charts.fetch(inputs.chart(tracked, history, login), login);
    RenderedChart rendered =
        Threads.resultOf(
            charts.render(
                chart,
                inputs.toRender(chart, history, true, false),
                storage.target().api(),
                inputs.secrets(history),
                caller),
            RENDER_LIMIT,
            "helm");
    return new UpgradePlan(
        tracked,
        history,
        storage,
        rendered,
        inputs.valuesFor(() -> ChartFiles.values(chart)),
        inputs.definition().release().crds());
  }

  private Change summary(ReleaseInputs inputs, ReleaseRevision latest) {
    String chart = inputs.definition().release().chart();
    String version = requireNonNullElse(inputs.version(tracked.deployed, history), "the newest");
    if (!latest.chart().equals(chart) || !Versions.same(version, inputs.versionOf(latest))) {
      return change(
          Impact.UPGRADE,
          "upgrade from %s %s to %s %s"
              .formatted(latest.chart(), latest.chartVersion(), chart, version));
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
    return new Change(tracked.ref(), impact, detail, null);
  }
}
