package dev.slipway.reconciler.render;

import dev.slipway.reconciler.render.manifest.Manifest;
import dev.slipway.reconciler.render.manifest.ManifestParser;
import dev.slipway.reconciler.render.sops.Sops;
import dev.slipway.reconciler.source.SourceException;
import dev.slipway.reconciler.source.SourceLimits;
import dev.slipway.reconciler.source.git.CommitTree;
import dev.slipway.reconciler.source.git.CommitTree.Entry;
import dev.slipway.reconciler.status.SourceReason;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Reads a folder of YAML and JSON files, straight from git. */
final class PlainManifestReader {
  private static final Pattern MANIFEST = Pattern.compile("(?is).*\\.(ya?ml|json)");

  /** Argo CD evaluates these wherever it finds them. */
  private static final Pattern JSONNET = Pattern.compile("(?is).*\\.jsonnet");

  /** Files that are not expected to declare objects. */
  private static final Pattern PROSE =
      Pattern.compile(
          "(?is).*\\.(md|txt|rst|adoc|png|svg|jpe?g)|(.*/)?(README|LICENSE|OWNERS|CODEOWNERS)");

  private final List<String> unread = new ArrayList<>();
  private final CommitTree tree;
  private final Sops sops;
  private final SourceLimits limits;
  private final ManifestParser manifests;
  private final TreeWalkBudget budget;

  private PlainManifestReader(CommitTree tree, Sops sops, SourceLimits limits) {
    this.tree = tree;
    this.sops = sops;
    this.limits = limits;
    this.manifests = new ManifestParser(limits);
    this.budget = new TreeWalkBudget(limits);
  }

  public static List<Manifest> read(CommitTree tree, Entry top, Sops sops, SourceLimits limits) {
    if (top.type() == CommitTree.Type.FILE && !MANIFEST.matcher(top.path()).matches()) {
      throw SourceLayout.badPath(tree, top.path(), "is neither a folder nor a YAML or JSON file");
    }
    PlainManifestReader reading = new PlainManifestReader(tree, sops, limits);
    reading.add(top, 0);
    if (reading.manifests.list().isEmpty() && !reading.unread.isEmpty()) {
      throw cannotRead(reading.unread.get(0));
    }
    return reading.manifests.list();
  }

  private void add(Entry entry, int depth) {
    budget.visit(entry, depth);
    if (entry.type() == CommitTree.Type.FOLDER || entry.type() == CommitTree.Type.SUBMODULE) {
      // Hidden files, such as those of a CI system, are not meant for the cluster.
      List<Entry> children =
          tree.children(entry).stream().filter(child -> !child.name().startsWith(".")).toList();
      children.forEach(PlainManifestReader::refuseOtherLayouts);
      children.forEach(child -> add(child, depth + 1));
    } else if (MANIFEST.matcher(entry.path()).matches()) {
      Entry file = tree.follow(entry);
      if (file.type() == CommitTree.Type.FILE) {
        manifests.addFile(entry.path(), sops.manifests(entry.path(), tree.content(file, limits)));
      }
    } else if (JSONNET.matcher(entry.path()).matches()) {
      throw cannotRead(entry.path());
    } else if (!PROSE.matcher(entry.path()).matches()) {
      unread.add(entry.path());
    }
  }

  private static SourceException cannotRead(String file) {
    return new SourceException(
        SourceReason.INVALID_SOURCE,
        file + " is no YAML or JSON file, and Slipway cannot read it",
        "Commit what it renders to, and point spec.source.git.path at that alone.");
  }

  // Their patches and templates would be taken for whole objects.
  private static void refuseOtherLayouts(Entry file) {
    boolean chart = file.name().equals(SourceLayout.CHART_FILE);
    if (chart || SourceLayout.KUSTOMIZATION_FILES.contains(file.name())) {
      throw new SourceException(
          SourceReason.INVALID_SOURCE,
          "%s is %s inside a tree of plain files"
              .formatted(file.path(), chart ? "a Helm chart" : "a kustomization"),
          "Point spec.source.git.path at its folder, or at one with only plain YAML or JSON files.");
    }
  }
}
