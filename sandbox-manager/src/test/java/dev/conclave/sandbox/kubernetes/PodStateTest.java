package dev.conclave.sandbox.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The statuses are read by the client's own parser, which so also meets the product's version of Jackson without a cluster. */
class PodStateTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {} | Pending[reason=null]
            {conditions: [{type: PodScheduled, status: 'False', message: Insufficient memory}]} | Pending[reason=The pod waits for a node. Insufficient memory]
            {containerStatuses: [{state: {running: {startedAt: '2026-01-01T00:00:00Z'}}}]} | Running[]
            {containerStatuses: [{image: a, state: {waiting: {reason: ErrImagePull, message: 'a: not found'}}}]} | lasting=true
            {initContainerStatuses: [{image: a, state: {waiting: {reason: ErrImagePull, message: pull QPS exceeded}}}]} | lasting=false
            {initContainerStatuses: [{state: {terminated: {exitCode: 1}}}]} | kubernetes.runtime_image
            {containerStatuses: [{state: {terminated: {exitCode: 137, reason: OOMKilled}}}]} | code=137, outOfMemory=true
            {containerStatuses: [{state: {terminated: {exitCode: 0, reason: OOMKilled}}}]} | code=0, outOfMemory=false
            {containerStatuses: [{state: {terminated: {exitCode: 128, reason: StartError}}}]} | needs /bin/sh and glibc
            {phase: Failed, reason: Evicted, message: over its limit} | Broken[
            {phase: Failed, reason: Evicted, conditions: [{type: DisruptionTarget, status: 'True'}]} | Displaced[
            {phase: Failed, reason: OutOfmemory} | Displaced[
            """)
    void shouldSayWhatAStatusMeans(String status, String meaning) {
        Pod pod = new KubernetesSerialization()
                .unmarshal("apiVersion: v1\nkind: Pod\nmetadata: {name: p}\nstatus: " + status, Pod.class);

        assertThat(PodState.of(pod).toString()).contains(meaning);
    }
}
