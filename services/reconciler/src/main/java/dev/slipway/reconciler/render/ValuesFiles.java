package dev.slipway.reconciler.render;

import dev.slipway.model.yaml.Documents;
import dev.slipway.reconciler.render.sops.Sops;
import dev.slipway.reconciler.source.SourceException;
import dev.slipway.reconciler.source.SourceLimits;
import dev.slipway.reconciler.source.git.CommitTree;
import dev.slipway.reconciler.status.SourceReason;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads a chart's values files from a commit. */
final class ValuesFiles {
  private ValuesFiles() {}

  /** The text of each, by its name. Names start at the folder. */
  static Map<String, String> read(
      CommitTree tree, CommitTree.Entry folder, List<String> names, SourceLimits limits) {
    TreeWalkBudget budget = new TreeWalkBudget(limits);
    Map<String, String> values = new LinkedHashMap<>();
    for (String name : names) {
      CommitTree.Entry file =
          tree.find(folder.child(name))
              .filter(found -> found.type() == CommitTree.Type.FILE)
              .orElseThrow(
                  () ->
                      new SourceException(
                          SourceReason.PATH_NOT_FOUND,
                          "The values file %s does not exist in %s".formatted(name, tree.name()),
                          "Check its name, which starts at "
                              + (folder.path().isEmpty()
                                  ? "the repository's root."
                                  : "the folder " + folder.path() + ".")));
      byte[] content = budget.spend(tree.content(file, limits));
      Sops.refuseEncrypted(file.path(), content);
      // A file that is listed twice takes its last position, as in Helm.
      values.remove(name);
      values.put(name, Documents.text(content, limits.ofOneFile()));
    }
    return values;
  }
}
