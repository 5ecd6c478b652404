package dev.slipway.cli.progress;

import dev.slipway.model.ResourceKey;

/** One resource to wait for. The uid tells it from a later one of the same name. */
public record WaitTarget(ResourceKey key, String uid, WaitCondition condition) {}
