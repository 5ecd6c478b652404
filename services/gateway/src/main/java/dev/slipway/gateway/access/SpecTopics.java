package dev.slipway.gateway.access;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.config.ServiceConfig;
import dev.slipway.common.kafka.ServiceTopics;
import dev.slipway.model.access.Grant;
import dev.slipway.model.access.Role;
import dev.slipway.model.event.Topics;
import jakarta.inject.Singleton;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The topics that users publish specs to. Kafka hides the writer, so roles go by topic. */
@Singleton
public class SpecTopics implements ServiceTopics {
  private final Map<String, Grant> grants = new LinkedHashMap<>();

  SpecTopics(ServiceConfig config, AccessFile file) {
    Topics topics = new Topics(config.topics().prefix());
    grants.put(topics.spec(), Grant.of(Role.ADMIN, Grant.EVERYWHERE));
    for (AccessFile.SpecTopic topic : file.topics()) {
      grants.put(topics.spec() + "." + topic.name(), new Grant(topic.role(), topic.namespaces()));
    }
  }

  @Override
  public List<String> names() {
    return List.copyOf(grants.keySet());
  }

  public Caller writerOf(String topic) {
    return Caller.of("topic:" + topic, Caller.Via.KAFKA, requireNonNull(grants.get(topic), topic));
  }
}
