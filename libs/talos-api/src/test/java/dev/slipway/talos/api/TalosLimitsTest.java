package dev.slipway.talos.api;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.slipway.process.Limit;
import dev.slipway.process.ReadLimits;
import dev.slipway.talos.api.wire.Chunk;
import dev.slipway.talos.api.wire.MachineServiceGrpc;
import dev.slipway.talos.api.wire.Nothing;
import io.grpc.Server;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TalosLimitsTest {
  private static final Chunk CHUNK =
      Chunk.newBuilder().setContent(ByteString.copyFrom(new byte[1024])).build();

  /** The node sends a megabyte of its snapshot, and never ends it. */
  @ParameterizedTest
  @CsvSource({
    "TALOS_REPLY_BYTES, 1000, PT1M, SLIPWAY_LIMITS_TALOS_REPLY_BYTES",
    "TALOS_SNAPSHOT_BYTES, 100000, PT1M, SLIPWAY_LIMITS_TALOS_SNAPSHOT_BYTES",
    "TALOS_SNAPSHOT_BYTES, 2000000, PT0.5S, deadline"
  })
  void aStreamEndsAtItsLimit(Limit limit, String value, Duration timeout, String words)
      throws IOException {
    Server node =
        NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
            .addService(
                new MachineServiceGrpc.MachineServiceImplBase() {
                  @Override
                  public void etcdSnapshot(Nothing request, StreamObserver<Chunk> reply) {
                    IntStream.range(0, 1024).forEach(n -> reply.onNext(CHUNK));
                  }
                })
            .build()
            .start();
    var channel = NettyChannelBuilder.forAddress("127.0.0.1", node.getPort()).usePlaintext();
    try (var client =
        new TalosClient("127.0.0.1", channel, timeout, ReadLimits.of(Map.of(limit, value)))) {
      assertThatThrownBy(() -> client.snapshotEtcd(OutputStream.nullOutputStream()))
          .isInstanceOf(TalosException.class)
          .hasMessageFindingMatch("(?i)" + words);
    } finally {
      node.shutdownNow();
    }
  }
}
