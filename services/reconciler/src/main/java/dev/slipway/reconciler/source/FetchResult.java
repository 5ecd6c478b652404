package dev.slipway.reconciler.source;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * What a server answered, or why it did not. The time is of {@link System#nanoTime}.
 *
 * @param value null exactly if there is a fault
 */
public record FetchResult<T>(long startedAt, @Nullable T value, @Nullable SourceException fault) {
  public T orThrow() {
    if (fault != null) {
      throw fault;
    }
    return requireNonNull(value);
  }
}
