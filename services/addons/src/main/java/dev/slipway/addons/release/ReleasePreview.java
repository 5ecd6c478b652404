package dev.slipway.addons.release;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.addons.graph.StepState;
import dev.slipway.addons.helm.ChartFolder;
import dev.slipway.addons.history.History;
import dev.slipway.addons.history.ReleaseRecords;
import dev.slipway.addons.history.Revision;
import dev.slipway.common.Faults;
import dev.slipway.model.preview.Preview.Change;
import dev.slipway.model.preview.Preview.Impact;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Says what a pass would do to a release. It writes nothing, and shows no value. */
public final class ReleasePreview {
  private static final int VALUES_NAMED = 10;

  private ReleasePreview() {}

  /** Empty if the release is as the spec asks. */
  public static Optional<Change> ofWanted(
      Recipe recipe, Note note, History history, ReleaseRecords records, Secrets secrets) {
    String chart = recipe.release().chart();
    if (!history.exists()) {
      return change(
          note,
          Impact.CREATE,
          "install "
              + chart
              + " "
              + requireNonNullElse(recipe.release().version(), "in its newest version"));
    }
    Revision latest = history.latest().orElseThrow();
    Optional<StepState> obstacle = OtherChart.obstacle(chart, note, history, records);
    if (obstacle.isPresent()) {
      return change(note, Impact.HELD, obstacle.get().message());
    }
    Inputs inputs;
    try {
      inputs = Inputs.read(recipe, secrets);
    } catch (IllegalArgumentException e) {
      return change(note, Impact.HELD, Faults.describe(e));
    }
    if (!latest.is(Revision.DEPLOYED)) {
      return change(
          note,
          Impact.UPDATE,
          "recover it: revision " + latest.number() + " is " + latest.status());
    }
    if (inputs.matches(history, note.deployed)) {
      return Optional.empty();
    }
    String version = requireNonNullElse(inputs.version(note.deployed, history), "the newest");
    if (!latest.chart().equals(chart) || !ChartFolder.sameVersion(version, latest.chartVersion())) {
      return change(
          note,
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
    Set<String> paths = new TreeSet<>();
    changedPaths("", latest.values(), inputs.valuesFor(latest::chartValues), paths);
    return change(
        note,
        Impact.UPDATE,
        paths.isEmpty()
            ? "upgrade from another repository"
            : "upgrade with other values for "
                + paths.stream().limit(VALUES_NAMED).collect(joining(", "))
                + (paths.size() > VALUES_NAMED ? " and more" : ""));
  }

  /** Empty if the release is gone, or would be left in place. */
  public static Optional<Change> ofUnwanted(Note note, ReleaseRecords records, String setUid) {
    History history = records.read();
    if (!history.installedBy(setUid)) {
      return Optional.empty();
    }
    Optional<String> foundations =
        Foundations.lostByUninstall(history, records).filter(held -> !note.approved);
    return foundations.isPresent()
        ? change(
            note,
            Impact.HELD,
            "it holds " + foundations.get() + ", so it is uninstalled only after approval")
        : change(note, Impact.DELETE, "uninstall");
  }

  private static void changedPaths(
      String path, JsonNode before, JsonNode after, Set<String> found) {
    if (before.isObject() || after.isObject()) {
      Stream.concat(before.propertyStream(), after.propertyStream())
          .map(Map.Entry::getKey)
          .distinct()
          .forEach(
              key ->
                  changedPaths(
                      path.isEmpty() ? key : path + "." + key,
                      before.path(key),
                      after.path(key),
                      found));
    } else if (!before.equals(Inputs::compareAsHelmStores, after)) {
      found.add(path);
    }
  }

  private static Optional<Change> change(Note note, Impact impact, String detail) {
    return Optional.of(new Change(note.ref(), impact, detail, null));
  }
}
