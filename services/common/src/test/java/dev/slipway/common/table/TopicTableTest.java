package dev.slipway.common.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.ResourceKey;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class TopicTableTest {
  @Test
  void forgetsAnOldTombstoneUnlessItsNameIsInUseAgain() {
    ResourceKey gone = new ResourceKey("Rollout", "default", "gone");
    ResourceKey again = new ResourceKey("Rollout", "default", "again");
    TopicTable<String> table = new TopicTable<>();
    table.accept(gone, 1, null, 0, 0);
    table.accept(again, 2, null, 0, 1);
    table.accept(again, 3, "new", 0, 2);

    table.forgetTombstonesBefore(Instant.now().minus(Duration.ofHours(1)));
    assertThat(table.deleted(gone)).isTrue();
    table.forgetTombstonesBefore(Instant.now().plus(Duration.ofHours(1)));

    assertThat(table.keys()).containsExactly(again);
  }
}
