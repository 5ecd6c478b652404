package dev.slipway.reconciler.render;

import dev.slipway.reconciler.source.SourceException;
import dev.slipway.reconciler.source.git.CommitTree;
import dev.slipway.reconciler.source.git.CommitTree.Entry;
import dev.slipway.reconciler.status.SourceReason;
import java.util.List;
import java.util.Optional;

/** What a path of a commit holds. */
enum SourceLayout {
  PLAIN,
  KUSTOMIZATION,
  CHART;

  static final String CHART_FILE = "Chart.yaml";
  static final List<String> KUSTOMIZATION_FILES =
      List.of("kustomization.yaml", "kustomization.yml", "Kustomization");

  public static Entry top(CommitTree tree, String path) {
    return tree.find(path).orElseThrow(() -> badPath(tree, path, "does not exist"));
  }

  /**
   * Detects the layout of a path.
   *
   * @param chartAsked whether the spec says that the path is a chart
   */
  public static SourceLayout of(CommitTree tree, Entry top, boolean chartAsked) {
    Optional<String> kustomization =
        KUSTOMIZATION_FILES.stream()
            .map(top::child)
            .filter(file -> tree.find(file).isPresent())
            .findFirst();
    if (tree.find(top.child(CHART_FILE)).isEmpty()) {
      return kustomization.isPresent() ? KUSTOMIZATION : PLAIN;
    }
    if (kustomization.isPresent() && !chartAsked) {
      throw new SourceException(
          SourceReason.INVALID_SOURCE,
          "There is both "
              + top.child(CHART_FILE)
              + " and "
              + kustomization.get()
              + ", so it is not clear which to render",
          "For the chart alone, set spec.source.git.chart: {}. Otherwise move one of them away.");
    }
    return CHART;
  }

  static SourceException badPath(CommitTree tree, String path, String problem) {
    return new SourceException(
        SourceReason.PATH_NOT_FOUND, "The path " + path + " " + problem + " in " + tree.name());
  }
}
