package dev.slipway.common.loop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.common.table.Index;
import dev.slipway.common.table.ResourceCache;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.host.HostSpec;
import dev.slipway.model.kinds.host.HostStatus;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ReadDependenciesTest {
  private static final Index<HostSpec, HostStatus> HOSTS =
      new Index<>(Kinds.HOST, host -> Set.of("all"));
  private static final Index.Entry ALL = new Index.Entry(HOSTS, "all");
  private static final ResourceKey PICKY = Kinds.MACHINE_POOL.key("default", "picky");
  private static final ResourceKey EAGER = Kinds.MACHINE_POOL.key("default", "eager");

  private final ReadDependencies dependencies = new ReadDependencies();

  @Test
  void aReaderThatNarrowsAnIndexIsWokenOnlyByWhatMattersUntilItsNextRun() {
    dependencies.onEntry(PICKY, ALL);
    dependencies.onEntry(EAGER, ALL);
    dependencies.narrow(PICKY, HOSTS, host -> host.name().equals("mine"));

    assertThat(wokenBy("mine")).containsOnly(PICKY, EAGER);
    assertThat(wokenBy("other")).containsOnly(EAGER);

    dependencies.clear(PICKY);
    dependencies.onEntry(PICKY, ALL);
    assertThat(wokenBy("other")).containsOnly(PICKY, EAGER);
  }

  private Set<ResourceKey> wokenBy(String host) {
    return dependencies.readers(
        new ResourceCache.Change(
            Kinds.HOST.key("default", host),
            ResourceCache.What.STATUS,
            Optional.empty(),
            Set.of(ALL)));
  }
}
