package dev.slipway.pools.probe;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.netty.bootstrap.Bootstrap;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ProbeSchedulerTest {
  private final EventLoopGroup loops = new NioEventLoopGroup(1);
  private final ProbeScheduler scheduler = new ProbeScheduler(loops.next());
  private final List<Integer> started = new CopyOnWriteArrayList<>();
  private final CompletableFuture<Integer> startedBeforeTheAnswer = new CompletableFuture<>();

  @AfterEach
  void stop() {
    var unused = loops.shutdownGracefully(0, 1, SECONDS);
  }

  @Test
  void readsAnAnswerBeforeItStartsAllProbesThatAreDue() throws Exception {
    List<Integer> probes = IntStream.range(0, 1000).boxed().toList();
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Socket member = connected(server)) {
      scheduler
          .loop()
          .execute(
              () -> {
                long now = System.nanoTime();
                scheduler.startAt(now, () -> answer(member));
                probes.forEach(probe -> scheduler.startAt(now, () -> started.add(probe)));
              });

      assertThat(startedBeforeTheAnswer.get(60, SECONDS)).isLessThan(probes.size() / 2);
      await().until(() -> started.size() == probes.size());
      assertThat(started).hasSameElementsAs(probes);
    }
  }

  private Socket connected(ServerSocket server) throws Exception {
    var reader =
        new SimpleChannelInboundHandler<Object>() {
          @Override
          protected void channelRead0(ChannelHandlerContext context, Object answer) {
            startedBeforeTheAnswer.complete(started.size());
          }
        };
    new Bootstrap()
        .group(scheduler.loop())
        .channel(NioSocketChannel.class)
        .handler(reader)
        .connect(server.getLocalSocketAddress())
        .get();
    return server.accept();
  }

  private static void answer(Socket member) {
    try {
      member.getOutputStream().write(1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
