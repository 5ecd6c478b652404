package dev.slipway.common.table;

import dev.slipway.model.Kind;
import dev.slipway.model.Spec;
import java.util.Set;
import java.util.function.Function;

/**
 * Finds the resources of a kind by a value, such as the hosts that a namespace may use. Keep it in
 * a constant: it is built at its first use, and kept current from then on.
 *
 * @param values those under which a resource is listed; called at each change, so it must be quick
 */
public record Index<S extends Spec, D>(
    Kind<S, D> kind, Function<Snapshot<S, D>, Set<String>> values) {
  /** One value of one index. */
  public record Entry(Index<?, ?> index, String value) {}
}
