package dev.slipway.model.event;

import dev.slipway.model.Action;
import dev.slipway.model.Default;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Asks a resource's owner for an action. {@link Action} says what the last three fields mean. */
public record ActionRequest(
    String kind,
    @Default("\"default\"") String namespace,
    String name,
    Action.Verb verb,
    @Nullable String digest,
    List<String> only,
    @Nullable String target) {}
