package dev.slipway.model.event;

import dev.slipway.model.Resource;
import org.jspecify.annotations.Nullable;

/** The data of one server-sent event of a REST watch. */
public record WatchEvent(Type type, @Nullable Resource object) {

  /** A watch sends what exists as ADDED, then one SYNCED with no object, then each change. */
  public enum Type {
    ADDED,
    MODIFIED,
    DELETED,
    SYNCED
  }
}
