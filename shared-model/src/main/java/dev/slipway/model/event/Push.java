package dev.slipway.model.event;

import dev.slipway.model.ResourceKey;
import java.util.List;

/** Says that the repository of these resources has had a push: the data of {@code push.v1}. */
public record Push(List<ResourceKey> followers) {}
