package dev.slipway.gateway.intake;

import dev.slipway.common.store.Transaction;
import dev.slipway.gateway.GatewayConfig;
import dev.slipway.gateway.specs.SpecStore;
import jakarta.inject.Singleton;
import java.time.Duration;

/** Lets the rows of {@link HighestSequences} outlive their resources, but not for ever. */
@Singleton
public class SourceSequences {
  /** A service's late event can only come from its topic, which keeps half as long. */
  private static final Duration KEPT_FOR_SERVICES = Duration.ofDays(14);

  private final SpecStore specs;
  private final Duration keptForUsers;

  SourceSequences(SpecStore specs, GatewayConfig config) {
    this.specs = specs;
    this.keptForUsers = config.sequencesKept();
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
