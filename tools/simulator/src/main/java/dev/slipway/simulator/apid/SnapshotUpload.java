package dev.slipway.simulator.apid;

import com.google.protobuf.ByteString;
import dev.slipway.talos.api.wire.Chunk;
import io.grpc.stub.StreamObserver;
import java.util.function.Consumer;

/** Gathers the chunks of a stream, and hands them on once it is complete. */
final class SnapshotUpload implements StreamObserver<Chunk> {
  private final Consumer<byte[]> whenComplete;
  private ByteString received = ByteString.EMPTY;

  SnapshotUpload(Consumer<byte[]> whenComplete) {
    this.whenComplete = whenComplete;
  }

  @Override
  public void onNext(Chunk chunk) {
    received = received.concat(chunk.getContent());
  }

  @Override
  public void onError(Throwable cause) {
    received = ByteString.EMPTY;
  }

  @Override
  public void onCompleted() {
    whenComplete.accept(received.toByteArray());
  }
}
