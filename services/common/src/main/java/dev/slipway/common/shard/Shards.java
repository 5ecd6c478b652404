package dev.slipway.common.shard;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.common.kafka.KafkaClients;
import dev.slipway.common.table.ClusterId;
import dev.slipway.model.ResourceKey;
import java.util.Optional;
import org.apache.kafka.common.utils.Utils;

/** Splits work so that all of one cluster's resources belong to the same instance. */
public final class Shards {

  private Shards() {}

  /** What is worked on together: a cluster, or a lone resource. */
  public static String groupOf(ResourceKey key, Optional<ClusterId> cluster) {
    return cluster.map(ClusterId::toString).orElseGet(key::toString);
  }

  public static int of(String group) {
    return Utils.toPositive(Utils.murmur2(group.getBytes(UTF_8))) % KafkaClients.SHARDS;
  }
}
