package dev.slipway.gateway.intake;

import dev.slipway.common.kafka.Kafka;
import dev.slipway.common.store.Transaction;
import dev.slipway.gateway.GatewayConfig;
import dev.slipway.gateway.specs.SpecStore;
import dev.slipway.model.Digests;
import dev.slipway.model.ResourceKey;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;

/** The highest sequence that each source has sent for each resource. It outlives the resource. */
@Singleton
public class SourceSequences {
  /** A service's late event can only come from its topic, which keeps half as long. */
  private static final Duration KEPT_FOR_SERVICES = Duration.ofDays(14);

  private final SpecStore specs;
  private final String childTopic;
  private final Duration keptForUsers;

  SourceSequences(SpecStore specs, Kafka kafka, GatewayConfig config) {
    this.specs = specs;
    this.childTopic = kafka.topics().childSpec();
    this.keptForUsers = config.sequencesKept();
  }

  /** Notes a sequence, and returns the highest that the source has sent for the subject. */
  long raise(
      Transaction transaction, String topic, String source, ResourceKey subject, long sequence) {
    // The topic is part of the id, so that no user can outbid a service by naming it as the source.
    return transaction
        .sql(
            """
            insert into source_sequence (id, sequence, resource_key, of_user) values (?1, ?2, ?3, ?4)
            on conflict (id) do update
              set sequence = greatest(source_sequence.sequence, excluded.sequence), resource_key = excluded.resource_key, gone_since = null
            returning sequence
            """,
            Long.class,
            Digests.of(List.of(topic, source, subject)),
            sequence,
            SpecIntake.keyOf(subject).orElse(""),
            !topic.equals(childTopic))
        .get(0);
  }

  /**
   * Drops those whose resource has been gone, and whose source silent about it, for long enough.
   */
  public void dropOld() {
    // Rows that an admission holds wait for the next round, or the two could deadlock.
    specs.write(
        catalog -> {
          Transaction transaction = catalog.transaction();
          transaction.sql(
              """
              update source_sequence set gone_since = case when gone_since is null then now() end
              where id in (
                select id from source_sequence noted
                where (gone_since is null) = (not exists (select from spec where spec.resource_key = noted.resource_key))
                for update skip locked)
              returning sequence
              """,
              Long.class);
          transaction.sql(
              """
              delete from source_sequence
              where id in (
                select id from source_sequence
                where extract(epoch from now() - gone_since) > case when of_user then cast(?1 as bigint) else cast(?2 as bigint) end
                for update skip locked)
              returning sequence
              """,
              Long.class,
              keptForUsers.toSeconds(),
              KEPT_FOR_SERVICES.toSeconds());
        });
  }
}
