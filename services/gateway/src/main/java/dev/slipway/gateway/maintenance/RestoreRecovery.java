package dev.slipway.gateway.maintenance;

import dev.slipway.common.store.RestoreMark;
import dev.slipway.common.table.ParsedDesired;
import dev.slipway.common.table.ResourceCache;
import dev.slipway.common.table.TopicTable;
import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.audit.AuditEvent;
import dev.slipway.gateway.audit.AuditTrail;
import dev.slipway.gateway.identity.NamedTokens;
import dev.slipway.gateway.identity.UserSessions;
import dev.slipway.gateway.specs.SpecCatalog;
import dev.slipway.model.Action;
import dev.slipway.model.Desired;
import dev.slipway.model.ResourceKey;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jboss.logging.Logger;

/**
 * Carries out the {@link RestorePlan}, once and before any request is admitted. Every resource gets
 * a new sequence, which is what the other services wait for after a restore.
 */
@Singleton
public class RestoreRecovery {
  private static final Logger LOG = Logger.getLogger(RestoreRecovery.class);

  private final ResourceCache cache;

  RestoreRecovery(ResourceCache cache) {
    this.cache = cache;
  }

  public void recover(SpecCatalog catalog) {
    if (!RestoreMark.settle(catalog.transaction())) {
      return;
    }
    NamedTokens.suspendAll(catalog);
    UserSessions.endAll(catalog);
    Map<ResourceKey, Desired> backup = catalog.findAll(catalog.sequences().keySet());
    RestorePlan plan = RestorePlan.decide(backup, onTheTopic());
    plan.removed().forEach(catalog::remove);
    catalog.overwrite(List.copyOf(plan.resources().values()), backup);
    List<AuditEvent> events = new ArrayList<>();
    plan.suspended()
        .forEach(
            (key, why) ->
                events.add(new AuditEvent(Action.Verb.SUSPEND.wireName(), key, null, why)));
    AuditTrail.record(catalog, Caller.RESTORE, events);
    LOG.infof(
        "After the restore there are %d resources; %d were deleted since the backup, and %d are suspended",
        plan.resources().size(), plan.removed().size(), plan.suspended().size());
  }

  private Map<ResourceKey, TopicTable.Entry<Desired>> onTheTopic() {
    Map<ResourceKey, TopicTable.Entry<Desired>> records = new HashMap<>();
    for (ResourceKey key : cache.desired().keys()) {
      cache
          .desired()
          .entry(key)
          .ifPresent(entry -> records.put(key, entry.map(ParsedDesired::desired)));
    }
    return records;
  }
}
