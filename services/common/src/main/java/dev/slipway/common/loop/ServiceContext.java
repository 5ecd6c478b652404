package dev.slipway.common.loop;

import dev.slipway.common.shard.Lease;
import dev.slipway.common.store.Store;
import dev.slipway.common.table.ResourceCache;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.event.Topics;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** What all runs of one service share. */
record ServiceContext(
    String service,
    Store store,
    StateRows rows,
    ResourceCache cache,
    Topics topics,
    ReadDependencies dependencies,
    Consumer<ResourceKey> wake,
    Predicate<Lease> holds,
    MeterRegistry meters) {}
