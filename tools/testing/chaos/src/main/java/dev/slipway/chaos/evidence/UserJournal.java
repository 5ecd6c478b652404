package dev.slipway.chaos.evidence;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** What the users of a trial have asked for, and been told. Any thread may write to it. */
public final class UserJournal {
  private final List<UserEvent> entries = new CopyOnWriteArrayList<>();

  public void add(UserEvent entry) {
    entries.add(entry);
  }

  public <T extends UserEvent> List<T> all(Class<T> sort) {
    return entries.stream().filter(sort::isInstance).map(sort::cast).toList();
  }
}
