package dev.slipway.cli.local;

import java.util.List;
import java.util.stream.IntStream;

/** One process of a service. They count from 1. */
record ServiceInstance(String service, int number) {

  static List<ServiceInstance> of(List<String> services, int instances) {
    return IntStream.rangeClosed(1, instances)
        .boxed()
        .flatMap(number -> services.stream().map(service -> new ServiceInstance(service, number)))
        .toList();
  }

  String name() {
    return numbered(service);
  }

  /**
   * Its Kafka group instance id. It is the same with and without --split, so shards return at once.
   */
  String groupMember() {
    return numbered("local");
  }

  private String numbered(String stem) {
    return number == 1 ? stem : stem + "-" + number;
  }
}
