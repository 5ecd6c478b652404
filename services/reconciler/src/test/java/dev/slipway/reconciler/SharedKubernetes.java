package dev.slipway.reconciler;

import dev.slipway.testkit.throwaway.ThrowawayKubernetes;
import org.junit.jupiter.api.extension.ExtensionContext;

/** The API server that this module's tests share. It goes when the last has run. */
public final class SharedKubernetes {
  private SharedKubernetes() {}

  public static ThrowawayKubernetes of(ExtensionContext context) {
    return context
        .getRoot()
        .getStore(ExtensionContext.Namespace.GLOBAL)
        .computeIfAbsent(
            ThrowawayKubernetes.class,
            unused -> ThrowawayKubernetes.start(),
            ThrowawayKubernetes.class);
  }
}
