package dev.slipway.reconciler.render;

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

  private final List<Entry> found = new ArrayList<>();
  private final List<String> unread = new ArrayList<>();
  private final CommitTree tree;
  private final TreeWalkBudget budget;

  private PlainManifestReader(CommitTree tree, SourceLimits limits) {
    this.tree = tree;
    this.budget = new TreeWalkBudget(limits);
  }

  /** The files below a path, and the folders that have a kustomization, in place of their files. */
  static List<Entry> list(CommitTree tree, Entry top, SourceLimits limits) {
    return walk(tree, top, limits).found;
  }

  /** Adds the objects of a path that has no kustomization at any depth. */
  static void read(
      CommitTree tree, Entry top, Sops sops, SourceLimits limits, ManifestParser manifests) {
    PlainManifestReader walked = walk(tree, top, limits);
    for (Entry file : walked.found) {
      manifests.addFile(
          file.path(), sops.manifests(file.path(), tree.content(tree.follow(file), limits)));
    }
    if (manifests.list().isEmpty() && !walked.unread.isEmpty()) {
      throw cannotRead(walked.unread.get(0));
    }
  }

  private static PlainManifestReader walk(CommitTree tree, Entry top, SourceLimits limits) {
    if (top.type() == CommitTree.Type.FILE && !MANIFEST.matcher(top.path()).matches()) {
      throw SourceLayout.badPath(tree, top.path(), "is neither a folder nor a YAML or JSON file");
    }
    PlainManifestReader reading = new PlainManifestReader(tree, limits);
    reading.add(top, 0);
    if (reading.found.isEmpty() && !reading.unread.isEmpty()) {
      throw cannotRead(reading.unread.get(0));
    }
    return reading;
  }

  private void add(Entry entry, int depth) {
    budget.visit(entry, depth);
    if (entry.isFolder()) {
      // Hidden files, such as those of a CI system, are not meant for the cluster.
      List<Entry> children =
          tree.children(entry).stream().filter(child -> !child.name().startsWith(".")).toList();
      if (children.stream().map(Entry::name).anyMatch(SourceLayout.KUSTOMIZATION_FILES::contains)) {
        found.add(entry);
        return;
      }
      children.forEach(PlainManifestReader::refuseChart);
      children.forEach(child -> add(child, depth + 1));
    } else if (MANIFEST.matcher(entry.path()).matches()) {
      if (tree.follow(entry).type() == CommitTree.Type.FILE) {
        found.add(entry);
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

  // Its templates would be taken for whole objects.
  private static void refuseChart(Entry file) {
    if (file.name().equals(SourceLayout.CHART_FILE)) {
      throw new SourceException(
          SourceReason.INVALID_SOURCE,
          file.path() + " is a Helm chart inside a tree of plain files",
          "Point spec.source.git.path at its folder, or at one with only plain YAML or JSON files.");
    }
  }
}
