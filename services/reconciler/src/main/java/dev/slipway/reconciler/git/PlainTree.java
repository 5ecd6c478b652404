package dev.slipway.reconciler.git;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.model.Limits;
import dev.slipway.reconciler.manifest.Manifest;
import dev.slipway.reconciler.manifest.Manifests;
import dev.slipway.reconciler.manifest.SourceFault;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.eclipse.jgit.lib.FileMode;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.ObjectLoader;
import org.eclipse.jgit.lib.ObjectReader;
import org.eclipse.jgit.revwalk.RevCommit;
import org.eclipse.jgit.treewalk.TreeWalk;

/**
 * Reads a folder of YAML and JSON files from git's object store. No file is ever checked out, so a
 * symbolic link can reach nothing but the same commit.
 */
final class PlainTree {
  private static final Pattern MANIFEST = Pattern.compile("(?is).*\\.(ya?ml|json)");
  private static final int MOST_LINKS = 8;
  private static final Map<String, String> NEEDS_RENDERING =
      Map.of(
          "kustomization.yaml", "a kustomization",
          "kustomization.yml", "a kustomization",
          "Kustomization", "a kustomization",
          "Chart.yaml", "a Helm chart");

  private record Entry(String path, FileMode mode, ObjectId id) {
    String name() {
      return path.substring(path.lastIndexOf('/') + 1);
    }
  }

  private final ObjectReader reader;
  private final RevCommit commit;

  PlainTree(ObjectReader reader, RevCommit commit) {
    this.reader = reader;
    this.commit = commit;
  }

  List<Manifest> read(String path) throws IOException {
    Entry top = find(path).orElseThrow(() -> badPath(path, "does not exist"));
    List<Entry> files = new ArrayList<>();
    if (top.mode() == FileMode.TREE) {
      gather(top, files);
    } else if (MANIFEST.matcher(top.path()).matches()) {
      files.add(top);
    } else {
      throw badPath(path, "is neither a folder nor a YAML or JSON file");
    }
    files.forEach(PlainTree::refuseUnimplemented);
    Manifests manifests = new Manifests();
    for (Entry file : files) {
      if (MANIFEST.matcher(file.path()).matches()) {
        manifests.addFile(file.path(), content(followLinks(file)));
      }
    }
    return manifests.list();
  }

  // Hidden files, such as those of a CI system, are not meant for the cluster.
  private void gather(Entry folder, List<Entry> files) throws IOException {
    try (TreeWalk walk = new TreeWalk(reader)) {
      walk.addTree(folder.id());
      String prefix = folder.path().isEmpty() ? "" : folder.path() + "/";
      while (walk.next()) {
        if (walk.getNameString().startsWith(".")) {
          continue;
        }
        if (walk.isSubtree()) {
          walk.enterSubtree();
        } else {
          files.add(
              new Entry(prefix + walk.getPathString(), walk.getFileMode(), walk.getObjectId(0)));
        }
      }
    }
  }

  private static void refuseUnimplemented(Entry file) {
    String what =
        file.mode() == FileMode.GITLINK ? "a submodule" : NEEDS_RENDERING.get(file.name());
    if (what != null) {
      throw SourceFault.notImplemented(
          file.path() + " is " + what,
          "Point spec.source.git.path at a folder that holds only plain YAML or JSON files.");
    }
  }

  private Entry followLinks(Entry file) throws IOException {
    Optional<Entry> reached = Optional.of(file);
    for (int links = 0; links <= MOST_LINKS && reached.isPresent(); links++) {
      Entry entry = reached.get();
      if (entry.mode() == FileMode.REGULAR_FILE || entry.mode() == FileMode.EXECUTABLE_FILE) {
        return entry;
      }
      if (entry.mode() != FileMode.SYMLINK) {
        break;
      }
      String target = new String(content(entry), UTF_8);
      reached = target.startsWith("/") ? Optional.empty() : find(entry.path() + "/../" + target);
    }
    throw SourceFault.invalid(
        file.path() + " is a symbolic link that leads to no file of the repository");
  }

  private Optional<Entry> find(String path) throws IOException {
    Deque<String> steps = new ArrayDeque<>();
    for (String step : path.split("/", -1)) {
      if (step.equals("..")) {
        if (steps.pollLast() == null) {
          return Optional.empty();
        }
      } else if (!step.isEmpty() && !step.equals(".")) {
        steps.add(step);
      }
    }
    if (steps.isEmpty()) {
      return Optional.of(new Entry("", FileMode.TREE, commit.getTree()));
    }
    String plain = String.join("/", steps);
    try (TreeWalk walk = TreeWalk.forPath(reader, plain, commit.getTree())) {
      return Optional.ofNullable(walk)
          .map(found -> new Entry(plain, found.getFileMode(), found.getObjectId(0)));
    }
  }

  private byte[] content(Entry file) throws IOException {
    ObjectLoader blob = reader.open(file.id());
    if (blob.getSize() > Manifests.MOST_BYTES) {
      throw SourceFault.invalid(
          file.path() + " is larger than the limit of " + Limits.size(Manifests.MOST_BYTES));
    }
    return blob.getCachedBytes(Manifests.MOST_BYTES);
  }

  private SourceFault badPath(String path, String problem) {
    return new SourceFault(
        "PathNotFound",
        "The path " + path + " " + problem + " in commit " + commit.name(),
        "Check spec.source.git.path.");
  }
}
