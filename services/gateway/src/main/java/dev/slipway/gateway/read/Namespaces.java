package dev.slipway.gateway.read;

import dev.slipway.gateway.access.Caller;
import dev.slipway.model.access.Grant;
import dev.slipway.model.access.Role;
import java.util.List;

/**
 * The namespaces that a read covers.
 *
 * @param names sorted, or {@link Grant#EVERYWHERE} alone
 */
public record Namespaces(List<String> names) {
  public static final Namespaces ALL = only(Grant.EVERYWHERE);

  public static Namespaces only(String namespace) {
    return new Namespaces(List.of(namespace));
  }

  public static Namespaces readableBy(Caller caller) {
    return caller.has(Role.VIEWER, Grant.EVERYWHERE)
        ? ALL
        : new Namespaces(
            caller.grants().stream()
                .filter(grant -> grant.role().includes(Role.VIEWER))
                .flatMap(grant -> grant.namespaces().stream())
                .distinct()
                .sorted()
                .toList());
  }

  public boolean contains(String namespace) {
    return equals(ALL) || names.contains(namespace);
  }

  /** That namespace if it is among these, and otherwise none. */
  public Namespaces narrowedTo(String namespace) {
    return contains(namespace) ? only(namespace) : new Namespaces(List.of());
  }
}
