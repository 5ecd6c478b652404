package dev.slipway.reconciler.source.git;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.slipway.helm.chart.PlaceholderFiles;
import dev.slipway.model.Digests;
import dev.slipway.reconciler.source.SourceException;
import dev.slipway.reconciler.source.SourceLimits;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.eclipse.jgit.errors.ConfigInvalidException;
import org.eclipse.jgit.lib.Config;
import org.eclipse.jgit.lib.Constants;
import org.eclipse.jgit.lib.FileMode;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.ObjectLoader;
import org.eclipse.jgit.lib.ObjectReader;
import org.eclipse.jgit.treewalk.TreeWalk;

/**
 * The files of one commit, read from git's object store. Paths and symbolic links are resolved here
 * and never on disk, so they can reach nothing but the same commit and its submodules.
 */
public final class CommitTree implements AutoCloseable {

  private static final int MOST_LINKS = 16;
  private static final int LONGEST_LINK = 4096;
  private static final int LONGEST_MODULES = 1 << 20;
  private static final int ENTRIES_KEPT = 20_000;

  /** What an entry is. */
  public enum Type {
    FILE,
    FOLDER,
    LINK,
    SUBMODULE
  }

  /** A file or folder, with its path from the repository's root. */
  public record Entry(String path, Type type, ObjectId id) {
    public String name() {
      return path.substring(path.lastIndexOf('/') + 1);
    }

    public boolean isFolder() {
      return type == Type.FOLDER || type == Type.SUBMODULE;
    }

    public String child(String name) {
      return path.isEmpty() ? name : path + "/" + name;
    }
  }

  /** A commit, and the copy that has it. */
  public record Checkout(GitRepository repository, String commit) {}

  /** Finds a submodule's commit. {@code url} may be relative to {@code parent}. */
  public interface Submodules {
    Checkout find(String parent, String url, String commit);
  }

  /** The top of a commit. {@code name} is for messages. */
  record Root(String url, String name, ObjectReader reader, ObjectId tree) {}

  /** By path, with a slash at its end: the commit itself, and each submodule that was entered. */
  private final Map<String, Root> roots = new HashMap<>();

  private final Root commit;
  private final Submodules submodules;
  private final Map<String, String> asked = new HashMap<>();
  private final Map<String, ObjectId> listings = new HashMap<>();
  private final NavigableSet<String> contents = new TreeSet<>();
  private final Cache<Entry, Map<String, Entry>> listed;

  CommitTree(Root commit, Submodules submodules, Cache<Entry, Map<String, Entry>> listed) {
    roots.put("", commit);
    this.submodules = submodules;
    this.commit = commit;
    this.listed = listed;
  }

  /** Listings never change, so Applications that share a large folder need not each read it. */
  static Cache<Entry, Map<String, Entry>> newListings() {
    return Caffeine.newBuilder()
        .softValues()
        .maximumWeight(ENTRIES_KEPT)
        .weigher((Entry folder, Map<String, Entry> entries) -> entries.size() + 1)
        .executor(Runnable::run)
        .build();
  }

  /** As in "commit 1a2b". */
  public String name() {
    return commit.name();
  }

  public String url() {
    return commit.url();
  }

  @Override
  public void close() {
    roots.values().forEach(root -> root.reader().close());
  }

  /**
   * What has been read of a commit.
   *
   * @param asked what each path led to
   * @param listings the folders that were gone through
   * @param contents a digest of the files whose content was read
   */
  public record Reads(Map<String, String> asked, Map<String, ObjectId> listings, String contents) {
    public static final Reads NONE = new Reads(Map.of(), Map.of(), "");
  }

  public Reads reads() {
    return new Reads(Map.copyOf(asked), Map.copyOf(listings), Digests.of(contents));
  }

  /** Whether these reads of another commit would give the same results in this one. */
  public boolean matches(Reads reads) {
    return reads.asked().entrySet().stream()
            .allMatch(path -> describe(resolve(path.getKey())).equals(path.getValue()))
        && reads.listings().entrySet().stream()
            .allMatch(
                folder ->
                    resolve(folder.getKey())
                        .filter(found -> found.id().equals(folder.getValue()))
                        .isPresent());
  }

  /** What a path leads to, after every link; empty if that is nothing in this commit. */
  public Optional<Entry> find(String path) {
    Optional<Entry> found = resolve(path);
    asked.put(path, describe(found));
    return found;
  }

  // A folder's id changes with any file below it, so it counts only once the folder is listed.
  private static String describe(Optional<Entry> found) {
    return found
        .map(
            entry ->
                entry.type()
                    + entry.path()
                    + (entry.type() == Type.FOLDER ? "" : entry.id().name()))
        .orElse("");
  }

  private Optional<Entry> resolve(String path) {
    Deque<Entry> reached = new ArrayDeque<>(List.of(new Entry("", Type.FOLDER, commit.tree())));
    Deque<String> steps = new ArrayDeque<>(List.of(path.split("/", -1)));
    int links = 0;
    while (!steps.isEmpty()) {
      String step = steps.removeFirst();
      if (step.equals("..")) {
        reached.removeLast();
        if (reached.isEmpty()) {
          return Optional.empty();
        }
      } else if (!step.isEmpty() && !step.equals(".")) {
        Entry next = byName(reached.getLast()).get(step);
        if (next == null) {
          return Optional.empty();
        }
        if (next.type() != Type.LINK) {
          reached.addLast(next);
          continue;
        }
        String target =
            content(next, LONGEST_LINK).map(text -> new String(text, UTF_8)).orElse("/");
        if (target.startsWith("/") || ++links > MOST_LINKS) {
          return Optional.empty();
        }
        String[] further = target.split("/", -1);
        for (int i = further.length - 1; i >= 0; i--) {
          steps.addFirst(further[i]);
        }
      }
    }
    return Optional.of(reached.getLast());
  }

  /** Where an entry leads: to itself, unless it is a link. */
  public Entry follow(Entry entry) {
    return entry.type() != Type.LINK
        ? entry
        : find(entry.path())
            .orElseThrow(
                () ->
                    SourceException.invalid(
                        entry.path()
                            + " is a symbolic link that leads to no file of the repository"));
  }

  public Collection<Entry> children(Entry folder) {
    listings.put(folder.path(), folder.id());
    return byName(folder).values();
  }

  public byte[] content(Entry file, SourceLimits limits) {
    byte[] content = rawContent(file, limits);
    Optional<String> placeholder = PlaceholderFiles.describe(file.path(), content);
    if (placeholder.isPresent()) {
      throw SourceException.placeholder(placeholder.get());
    }
    return content;
  }

  /** Like {@link #content}, but accepts a placeholder such as a Git LFS pointer. */
  public byte[] rawContent(Entry file, SourceLimits limits) {
    contents.add(file.id().name());
    return content(file, limits.bytes()).orElseThrow(limits::passed);
  }

  private Optional<byte[]> content(Entry file, int mostBytes) {
    try {
      ObjectLoader blob = rootOf(file.path()).getValue().reader().open(file.id());
      return blob.getSize() > mostBytes
          ? Optional.empty()
          : Optional.of(blob.getCachedBytes(mostBytes));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Map<String, Entry> byName(Entry folder) {
    if (folder.type() == Type.SUBMODULE) {
      return byName(new Entry(folder.path(), Type.FOLDER, enter(folder).tree()));
    }
    return folder.type() == Type.FOLDER ? listed.get(folder, this::list) : Map.of();
  }

  /** The innermost commit that a path lies in. */
  private Map.Entry<String, Root> rootOf(String path) {
    return roots.entrySet().stream()
        .filter(root -> path.startsWith(root.getKey()))
        .max(Comparator.comparingInt(root -> root.getKey().length()))
        .orElseThrow();
  }

  private Root enter(Entry submodule) {
    Root root = roots.get(submodule.child(""));
    if (root == null) {
      Map.Entry<String, Root> parent = rootOf(submodule.path());
      Checkout found =
          submodules.find(
              parent.getValue().url(), urlOf(submodule, parent.getKey()), submodule.id().name());
      root = found.repository().open(found.commit());
      roots.put(submodule.child(""), root);
    }
    return root;
  }

  private String urlOf(Entry submodule, String parent) {
    String file = parent + Constants.DOT_GIT_MODULES;
    Config modules = new Config();
    try {
      modules.fromText(
          resolve(file)
              .filter(found -> found.type() == Type.FILE)
              .flatMap(found -> content(found, LONGEST_MODULES))
              .map(text -> new String(text, UTF_8).replace("\uFEFF", ""))
              .orElse(""));
    } catch (ConfigInvalidException e) {
      throw SourceException.invalid(file + " is not a valid git config file");
    }
    return modules.getSubsections("submodule").stream()
        .filter(
            name -> submodule.path().equals(parent + modules.getString("submodule", name, "path")))
        .flatMap(name -> Stream.ofNullable(modules.getString("submodule", name, "url")))
        .findFirst()
        .orElseThrow(
            () ->
                SourceException.invalid(
                    submodule.path() + " is a submodule, and " + file + " gives no URL for it"));
  }

  private Map<String, Entry> list(Entry folder) {
    Map<String, Entry> entries = new LinkedHashMap<>();
    try (TreeWalk walk = new TreeWalk(rootOf(folder.child("")).getValue().reader())) {
      walk.addTree(folder.id());
      while (walk.next()) {
        String name = walk.getNameString();
        // Git's own commands never write such names, but its format can hold them.
        if (name.isEmpty() || name.equals(".") || name.equals("..") || name.contains("/")) {
          throw SourceException.invalid("The commit has a file named '" + name + "'");
        }
        entries.put(
            name, new Entry(folder.child(name), typeOf(walk.getFileMode()), walk.getObjectId(0)));
      }
      return Collections.unmodifiableMap(entries);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Type typeOf(FileMode mode) {
    return switch (mode.getBits() & FileMode.TYPE_MASK) {
      case FileMode.TYPE_TREE -> Type.FOLDER;
      case FileMode.TYPE_SYMLINK -> Type.LINK;
      case FileMode.TYPE_GITLINK -> Type.SUBMODULE;
      default -> Type.FILE;
    };
  }
}
