package dev.slipway.pools.canary;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A pool's canary and stable members during a Rollout.
 *
 * @param canaries the Nodes that run the new template
 * @param stable the Nodes that run the old one
 * @param ready the canaries that are available
 * @param wanted how many the current step asks for
 * @param size the pool's
 * @param obstacle what the next canary waits for
 * @param refused a canary cannot take the template at all, and the obstacle says why
 */
public record CanaryMembers(
    List<String> canaries,
    List<String> stable,
    int ready,
    int wanted,
    int size,
    @Nullable String obstacle,
    boolean refused) {}
