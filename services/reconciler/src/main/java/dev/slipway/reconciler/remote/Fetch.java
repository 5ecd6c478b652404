package dev.slipway.reconciler.remote;

import static java.util.Objects.requireNonNull;

import dev.slipway.reconciler.manifest.SourceFault;
import org.jspecify.annotations.Nullable;

/**
 * What a server answered, or why it did not. The time is of {@link System#nanoTime}.
 *
 * @param value null exactly if there is a fault
 */
public record Fetch<T>(long startedAt, @Nullable T value, @Nullable SourceFault fault) {
  public T orThrow() {
    if (fault != null) {
      throw fault;
    }
    return requireNonNull(value);
  }
}
