package dev.slipway.common.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartitionInfo;
import org.junit.jupiter.api.Test;

class ShardsTopicTest {
  @Test
  void aTopicWithTooFewPartitionsIsRefusedByName() {
    assertThatThrownBy(() -> KafkaClients.requireEveryShard(topic(4)))
        .hasMessage("the topic slipway.shards has 4 partitions, and needs 32");
    assertThatCode(() -> KafkaClients.requireEveryShard(topic(32))).doesNotThrowAnyException();
  }

  private static TopicDescription topic(int partitions) {
    return new TopicDescription(
        "slipway.shards",
        false,
        IntStream.range(0, partitions)
            .mapToObj(index -> new TopicPartitionInfo(index, Node.noNode(), List.of(), List.of()))
            .toList());
  }

  @Test
  void aWriteReachesTwoOfThreeReplicasAndOneOfFewer() {
    assertThat(
            Stream.of(1, 2, 3, 5)
                .map(
                    replicas ->
                        KafkaClients.topic("a", 1, replicas.shortValue(), "delete")
                            .configs()
                            .get("min.insync.replicas")))
        .containsExactly("1", "1", "2", "2");
  }
}
