package dev.slipway.chaos.work;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** What the users of a trial have asked for, and been told. Any thread may write to it. */
public final class Journal {
  private final List<Entry> entries = new CopyOnWriteArrayList<>();

  public void add(Entry entry) {
    entries.add(entry);
  }

  public <T extends Entry> List<T> all(Class<T> sort) {
    return entries.stream().filter(sort::isInstance).map(sort::cast).toList();
  }
}
