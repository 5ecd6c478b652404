package dev.slipway.reconciler.source;

import static java.util.Objects.requireNonNull;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a server answered, or why it did not. The time is of {@link System#nanoTime}.
 *
 * @param value null exactly if there is a fault
 */
public record FetchResult<T>(long startedAt, @Nullable T value, @Nullable SourceException fault) {
  /** A {@link SourceException} of the function becomes the fault. */
  public <R> FetchResult<R> map(Function<T, R> function) {
    try {
      return new FetchResult<>(startedAt, function.apply(orThrow()), null);
    } catch (SourceException e) {
      return new FetchResult<>(startedAt, null, e);
    }
  }

  public T orThrow() {
    if (fault != null) {
      throw fault;
    }
    return requireNonNull(value);
  }
}
