package dev.slipway.reconciler.render;

import dev.slipway.reconciler.git.CommitTree;
import dev.slipway.reconciler.git.CommitTree.Entry;
import dev.slipway.reconciler.manifest.SourceFault;
import java.util.List;

/** What a path of a commit holds. */
public enum Layout {
  PLAIN,
  KUSTOMIZATION,
  CHART;

  static final String CHART_FILE = "Chart.yaml";
  static final List<String> KUSTOMIZATION_FILES =
      List.of("kustomization.yaml", "kustomization.yml", "Kustomization");

  public static Entry top(CommitTree tree, String path) {
    return tree.find(path).orElseThrow(() -> badPath(tree, path, "does not exist"));
  }

  public static Layout of(CommitTree tree, Entry top) {
    if (tree.find(top.child(CHART_FILE)).isPresent()) {
      return CHART;
    }
    return KUSTOMIZATION_FILES.stream().anyMatch(name -> tree.find(top.child(name)).isPresent())
        ? KUSTOMIZATION
        : PLAIN;
  }

  static SourceFault badPath(CommitTree tree, String path, String problem) {
    return new SourceFault(
        "PathNotFound",
        "The path " + path + " " + problem + " in commit " + tree.commit(),
        "Check spec.source.git.path.");
  }
}
