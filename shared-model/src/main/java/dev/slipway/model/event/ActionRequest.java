package dev.slipway.model.event;

import dev.slipway.model.Action;
import dev.slipway.model.Default;
import org.jspecify.annotations.Nullable;

/**
 * Asks a resource's owner for an action.
 *
 * @param digest for {@code approve}, the digest of the held plan, from {@code status.held}
 */
public record ActionRequest(
    String kind,
    @Default("\"default\"") String namespace,
    String name,
    Action.Verb verb,
    @Nullable String digest) {}
