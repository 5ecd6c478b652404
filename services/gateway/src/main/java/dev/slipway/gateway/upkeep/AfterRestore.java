package dev.slipway.gateway.upkeep;

import dev.slipway.common.store.RestoreMark;
import dev.slipway.common.table.ParsedDesired;
import dev.slipway.common.table.ResourceCache;
import dev.slipway.common.table.TopicTable;
import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.audit.Audit;
import dev.slipway.gateway.audit.Deed;
import dev.slipway.gateway.identity.ConsoleSessions;
import dev.slipway.gateway.identity.NamedTokens;
import dev.slipway.gateway.specs.Catalog;
import dev.slipway.model.Action;
import dev.slipway.model.Desired;
import dev.slipway.model.ResourceKey;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jboss.logging.Logger;

/**
 * Carries out the {@link RestorePlan}, once and before any door opens. Every resource gets a new
 * sequence, which is what the other services wait for after a restore.
 */
@Singleton
public class AfterRestore {
  private static final Logger LOG = Logger.getLogger(AfterRestore.class);

  private final ResourceCache tables;

  AfterRestore(ResourceCache tables) {
    this.tables = tables;
  }

  public void settle(Catalog catalog) {
    if (!RestoreMark.settle(catalog.transaction())) {
      return;
    }
    NamedTokens.suspendAll(catalog);
    ConsoleSessions.endAll(catalog);
    Map<ResourceKey, Desired> backup = catalog.findAll(catalog.sequences().keySet());
    RestorePlan plan = RestorePlan.decide(backup, onTheTopic());
    plan.removed().forEach(catalog::remove);
    catalog.overwrite(List.copyOf(plan.resources().values()), backup);
    Audit.note(
        catalog,
        Caller.RESTORE,
        plan.suspended().entrySet().stream()
            .map(
                each ->
                    new Deed(Action.Verb.SUSPEND.wireName(), each.getKey(), null, each.getValue()))
            .toList());
    LOG.infof(
        "After the restore there are %d resources; %d were deleted since the backup, and %d are suspended",
        plan.resources().size(), plan.removed().size(), plan.suspended().size());
  }

  private Map<ResourceKey, TopicTable.Entry<Desired>> onTheTopic() {
    Map<ResourceKey, TopicTable.Entry<Desired>> records = new HashMap<>();
    for (ResourceKey key : tables.desired().keys()) {
      tables
          .desired()
          .entry(key)
          .ifPresent(entry -> records.put(key, entry.map(ParsedDesired::desired)));
    }
    return records;
  }
}
