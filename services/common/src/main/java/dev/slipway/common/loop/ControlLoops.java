package dev.slipway.common.loop;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.slipway.common.config.ServiceConfig;
import dev.slipway.common.controller.Controller;
import dev.slipway.common.kafka.KafkaClients;
import dev.slipway.common.kafka.PreviewChannel;
import dev.slipway.common.service.Service;
import dev.slipway.common.store.Store;
import dev.slipway.common.table.ResourceCache;
import dev.slipway.common.table.TopicFollower;
import dev.slipway.common.trace.Traces;
import dev.slipway.model.Kind;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.arc.All;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes one service of each group of controllers in this process. */
@Singleton
public class ControlLoops {
  private final List<Controller<?, ?, ?>> controllers;
  private final ResourceCache cache;
  private final TopicFollower follower;
  private final KafkaClients kafka;
  private final PreviewChannel previewChannel;
  private final ServiceConfig config;
  private final MeterRegistry meters;
  private final Traces traces;

  ControlLoops(
      @All List<Controller<?, ?, ?>> controllers,
      ResourceCache cache,
      TopicFollower follower,
      KafkaClients kafka,
      PreviewChannel previewChannel,
      ServiceConfig config,
      MeterRegistry meters,
      Traces traces) {
    this.controllers = controllers;
    this.cache = cache;
    this.follower = follower;
    this.kafka = kafka;
    this.previewChannel = previewChannel;
    this.config = config;
    this.meters = meters;
    this.traces = traces;
  }

  public List<Service> services() {
    return controllers.stream().collect(groupingBy(Controller::service)).entrySet().stream()
        .<Service>map(group -> new ControllerService(group.getKey(), group.getValue()))
        .toList();
  }

  private final class ControllerService implements Service {
    private final String name;
    private final List<Controller<?, ?, ?>> own;
    private volatile @Nullable ControlLoop loop;

    ControllerService(String name, List<Controller<?, ?, ?>> own) {
      this.name = name;
      this.own = own;
    }

    @Override
    public String name() {
      return name;
    }

    @Override
    public Set<String> follows() {
      return own.stream()
          .flatMap(
              controller ->
                  Stream.concat(Stream.of(controller.kind()), controller.reads().stream()))
          .map(Kind::name)
          .collect(toSet());
    }

    @Override
    public Set<String> awaits() {
      return own.stream()
          .flatMap(controller -> controller.awaits().stream())
          .map(Kind::name)
          .collect(toSet());
    }

    @Override
    public boolean hasPublished(ResourceCache followed) {
      Set<String> kinds = own.stream().map(controller -> controller.kind().name()).collect(toSet());
      return followed.statuses().values().anyMatch(update -> kinds.contains(update.kind()));
    }

    @Override
    public long lastPublished(ResourceCache followed) {
      Set<String> kinds = own.stream().map(controller -> controller.kind().name()).collect(toSet());
      return followed.statuses().lastSequence(key -> kinds.contains(key.kind()));
    }

    @Override
    public void start(Store store) {
      ControlLoop started =
          new ControlLoop(
              name, own, store, cache, follower, kafka, previewChannel, config, meters, traces);
      loop = started;
      started.start();
    }

    @Override
    public Optional<String> trouble() {
      ControlLoop running = loop;
      return running != null && running.joined()
          ? Optional.empty()
          : Optional.of("joining its consumer group");
    }

    @Override
    public void close() {
      Optional.ofNullable(loop).ifPresent(ControlLoop::close);
    }
  }
}
