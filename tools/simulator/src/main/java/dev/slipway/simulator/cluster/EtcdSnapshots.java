package dev.slipway.simulator.cluster;

import static dev.slipway.simulator.rack.GrpcErrors.refusal;

import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.ServerException;
import dev.slipway.servers.kubernetes.Etcd;
import dev.slipway.servers.toolchain.Toolchain;
import dev.slipway.simulator.rack.Machined;
import io.grpc.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/** Snapshots of a cluster's real etcd, and new clusters that start from one. */
public record EtcdSnapshots(Path dir, Machined machined, Toolchain toolchain) {

  public byte[] take(String host) {
    Path file = uploads().resolve(UUID.randomUUID().toString());
    try {
      etcdOf(machined.etcdClusterOf(host)).saveSnapshot(file);
      return Files.readAllBytes(file);
    } catch (IOException | ServerException e) {
      throw refusal(Status.UNKNOWN, "failed reading etcd snapshot");
    } finally {
      PrivateFiles.delete(file);
    }
  }

  /** Keeps a snapshot on a node, for its next Bootstrap. */
  public void receive(String host, byte[] snapshot) {
    machined.requireControlPlane(host);
    try {
      Files.write(uploads().resolve(host), snapshot);
    } catch (IOException e) {
      throw refusal(Status.UNKNOWN, "error writing the snapshot");
    }
  }

  /** Bootstraps a cluster from the snapshot that the node has received. */
  public void recover(String host) {
    machined.checkBootstrap(host);
    Path snapshot = uploads().resolve(host);
    String id = UUID.randomUUID().toString().substring(0, 8);
    Etcd etcd = etcdOf(id);
    try {
      etcd.restoreSnapshot(snapshot);
      machined.bootstrap(host, id);
      PrivateFiles.delete(snapshot);
    } catch (ServerException e) {
      PrivateFiles.delete(etcd.folder());
      throw refusal(Status.UNKNOWN, "the snapshot is missing or damaged");
    }
  }

  private Etcd etcdOf(String cluster) {
    return new Etcd(toolchain, dir.resolve("clusters").resolve(cluster));
  }

  private Path uploads() {
    return PrivateFiles.createFolder(dir.resolve("snapshots").toAbsolutePath());
  }
}
