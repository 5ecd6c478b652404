package dev.slipway.common.loop;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.common.table.ClusterId;
import dev.slipway.common.table.Index;
import dev.slipway.common.table.ResourceCache;
import dev.slipway.model.ResourceKey;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** What each resource's last run read, so that a change wakes exactly its readers. */
final class ReadDependencies {
  private sealed interface Subject {}

  private record One(ResourceKey key) implements Subject {}

  private record Members(String kind, ClusterId cluster) implements Subject {}

  private record Listed(Index.Entry entry) implements Subject {}

  private record Indexed(Index<?, ?> index) implements Subject {}

  private final Map<ResourceKey, Set<Subject>> subjectsOf = new HashMap<>();
  private final Map<Subject, Set<ResourceKey>> readersOf = new HashMap<>();

  /**
   * For a reader that needs only some changes of a resource or an index: whether the changed
   * resource now matters.
   */
  private final Map<ResourceKey, Map<Subject, Predicate<ResourceKey>>> filters = new HashMap<>();

  /** Call before the read, so that no change falls between the two. */
  void onResource(ResourceKey reader, ResourceKey read) {
    add(reader, new One(read));
  }

  void onMembers(ResourceKey reader, String kind, ClusterId cluster) {
    add(reader, new Members(kind, cluster));
  }

  void onEntry(ResourceKey reader, Index.Entry entry) {
    add(reader, new Listed(entry));
  }

  void narrow(ResourceKey reader, ResourceKey read, Predicate<ResourceKey> matters) {
    narrow(reader, new One(read), matters);
  }

  void narrow(ResourceKey reader, Index<?, ?> index, Predicate<ResourceKey> matters) {
    narrow(reader, new Indexed(index), matters);
  }

  private synchronized void narrow(
      ResourceKey reader, Subject subject, Predicate<ResourceKey> matters) {
    filters.computeIfAbsent(reader, unused -> new HashMap<>()).put(subject, matters);
  }

  synchronized void clear(ResourceKey reader) {
    filters.remove(reader);
    for (Subject subject : requireNonNullElse(subjectsOf.remove(reader), Set.<Subject>of())) {
      Set<ResourceKey> readers = requireNonNull(readersOf.get(subject));
      readers.remove(reader);
      if (readers.isEmpty()) {
        readersOf.remove(subject);
      }
    }
  }

  /** A resource is not its own reader, or each status that it reports would wake it again. */
  synchronized Set<ResourceKey> readers(ResourceCache.Change change) {
    ResourceKey changed = change.key();
    Set<ResourceKey> readers = concerned(new One(changed), new One(changed), changed);
    change
        .cluster()
        .ifPresent(
            id ->
                readers.addAll(readersOf.getOrDefault(new Members(changed.kind(), id), Set.of())));
    change
        .entries()
        .forEach(
            entry ->
                readers.addAll(concerned(new Listed(entry), new Indexed(entry.index()), changed)));
    readers.remove(changed);
    return readers;
  }

  private Set<ResourceKey> concerned(Subject read, Subject filtered, ResourceKey changed) {
    Set<ResourceKey> readers = new HashSet<>(readersOf.getOrDefault(read, Set.of()));
    readers.removeIf(
        reader ->
            !filters
                .getOrDefault(reader, Map.of())
                .getOrDefault(filtered, any -> true)
                .test(changed));
    return readers;
  }

  private synchronized void add(ResourceKey reader, Subject subject) {
    subjectsOf.computeIfAbsent(reader, unused -> new HashSet<>()).add(subject);
    readersOf.computeIfAbsent(subject, unused -> new HashSet<>()).add(reader);
  }
}
