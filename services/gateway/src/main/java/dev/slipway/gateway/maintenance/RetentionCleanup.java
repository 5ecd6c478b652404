package dev.slipway.gateway.maintenance;

import dev.slipway.gateway.audit.AuditTrail;
import dev.slipway.gateway.config.GatewayConfig;
import dev.slipway.gateway.events.EventLog;
import dev.slipway.gateway.events.EventRecorder;
import dev.slipway.gateway.specs.SpecStore;
import dev.slipway.model.ErrorMessages;
import dev.slipway.process.Threads;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jboss.logging.Logger;

/** Deletes old receipts, source sequences, events and audit entries, once an hour. */
@Singleton
public class RetentionCleanup {
  private static final Logger LOG = Logger.getLogger(RetentionCleanup.class);

  /** Twice the spec topics' retention, so that no event outlives the row that guards against it. */
  private static final Duration PAST_TOPIC_RETENTION = Duration.ofDays(14);

  /** Sets gone_since where the resource has gone, and clears it where the resource is back. */
  private static final String MARK_GONE =
      """
              update source_sequence set gone_since = case when gone_since is null then now() end
              where id in (
                select id from source_sequence noted
                where (gone_since is null) = (not exists (select from spec where spec.resource_key = noted.resource_key))
                for update skip locked)
              returning sequence
              """;

  private static final String DELETE_LONG_GONE =
      """
              delete from source_sequence
              where id in (
                select id from source_sequence
                where extract(epoch from now() - gone_since) > case when of_user then cast(?1 as bigint) else cast(?2 as bigint) end
                for update skip locked)
              returning sequence
              """;

  private final SpecStore specs;
  private final GatewayConfig config;
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(Threads.named("retention"));

  RetentionCleanup(SpecStore specs, GatewayConfig config) {
    this.specs = specs;
    this.config = config;
  }

  public void start() {
    var unused = timer.scheduleWithFixedDelay(this::dropOldRows, 1, 60, TimeUnit.MINUTES);
  }

  public void stop() {
    timer.shutdownNow();
  }

  /** Drops a source's sequence once the resource has been gone, and the source silent, for long. */
  public void dropOldSequences() {
    long forUsers = config.sequencesKept().toSeconds();
    long forServices = PAST_TOPIC_RETENTION.toSeconds();
    // Both statements skip rows that an admission has locked, or the two could deadlock.
    specs.write(
        catalog -> {
          catalog.transaction().sql(MARK_GONE, Long.class);
          catalog.transaction().sql(DELETE_LONG_GONE, Long.class, forUsers, forServices);
        });
  }

  public void dropOldEvents() {
    specs.write(
        catalog ->
            EventLog.trim(catalog.transaction(), config.eventsKept(), config.eventsMaxAge()));
    specs.write(
        catalog -> EventRecorder.dropBaselines(catalog.transaction(), PAST_TOPIC_RETENTION));
  }

  private void dropOldRows() {
    Instant oldest = Instant.now().minus(PAST_TOPIC_RETENTION);
    try {
      specs.write(
          catalog ->
              catalog
                  .transaction()
                  .execute("delete from ReceiptRow where receivedAt < ?1", oldest));
      dropOldSequences();
      dropOldEvents();
      specs.write(catalog -> AuditTrail.trim(catalog, config.auditKept()));
    } catch (RuntimeException e) {
      LOG.warnf("Upkeep waits: %s", ErrorMessages.describe(e));
    }
  }
}
