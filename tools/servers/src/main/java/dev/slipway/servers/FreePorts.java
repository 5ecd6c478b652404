package dev.slipway.servers;

import java.io.IOException;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Picks ports on 127.0.0.1. They lie outside the range that the kernel gives to outgoing
 * connections, any of which could otherwise take a server's port while it restarts.
 */
public final class FreePorts {
  private static final int FIRST = 10_000;
  private static final int LAST = 65_535;
  private static final int TRIES = 20_000;
  private static final Set<Integer> HANDED_OUT = ConcurrentHashMap.newKeySet();

  record Range(int first, int last) {
    boolean contains(int port) {
      return port >= first && port <= last;
    }
  }

  private FreePorts() {}

  /** A port that is free now, and that this JVM has not handed out before. */
  public static int next() {
    Range ephemeral = ephemeralRange();
    for (int i = 0; i < 2 * TRIES; i++) {
      int port = ThreadLocalRandom.current().nextInt(FIRST, LAST + 1);
      // Some machines give the kernel every port. There, one of its range has to do.
      boolean allowed = i >= TRIES || !ephemeral.contains(port);
      if (allowed && isFree(port) && HANDED_OUT.add(port)) {
        return port;
      }
    }
    throw new ServerException("No port is free on 127.0.0.1");
  }

  /** Says whether a server could listen on the port now. */
  public static boolean isFree(int port) {
    try (ServerSocket socket = new ServerSocket()) {
      socket.setReuseAddress(true);
      socket.bind(Loopback.at(port));
      return true;
    } catch (IOException taken) {
      return false;
    }
  }

  static Range ephemeralRange() {
    try {
      // Read by line: this file reports no size and allows no second read.
      String line = Files.readAllLines(Path.of("/proc/sys/net/ipv4/ip_local_port_range")).get(0);
      String[] bounds = line.strip().split("\\s+", -1);
      return new Range(Integer.parseInt(bounds[0]), Integer.parseInt(bounds[1]));
    } catch (IOException hidden) {
      return new Range(32_768, 60_999);
    }
  }
}
