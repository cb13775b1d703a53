package dev.conclave.gateway.git;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;

/** What runs have done on the forge. It is in Postgres, so it holds across restarts and for every gateway. */
public final class BranchOwnershipStore {
    /**
     * Who created a branch.
     *
     * @param founding whether the repository was empty then
     */
    public record Owner(String runId, String agent, boolean founding) {}

    private final JdbcClient jdbc;
    private final String node;

    public BranchOwnershipStore(JdbcClient jdbc, String node) {
        this.jdbc = jdbc;
        this.node = node;
    }

    public boolean isFetchedFor(String runId, RepositoryName repository) {
        return exists(
                "repository_visit where run_id = ? and repository = ? and node = ? and fetched",
                runId,
                repository.key(),
                node);
    }

    public void setFetchedFor(String runId, RepositoryName repository, boolean fetched) {
        jdbc.sql("""
                        insert into repository_visit (run_id, repository, node, fetched) values (?, ?, ?, ?)
                        on conflict (run_id, repository, node) do update set fetched = excluded.fetched""").params(runId, repository.key(), node, fetched).update();
    }

    public void noteVisit(String runId, RepositoryName repository) {
        jdbc.sql("""
                        insert into repository_visit (run_id, repository, node, fetched) values (?, ?, ?, false)
                        on conflict (run_id, repository, node) do update set visited_at = now()""").params(runId, repository.key(), node).update();
    }

    /** The latest first. */
    public List<RepositoryName> visitedBy(String runId) {
        return jdbc.sql(
                        "select repository from repository_visit where run_id = ? group by 1 order by max(visited_at) desc")
                .param(runId)
                .query((row, _) -> RepositoryName.parse(row.getString(1)).orElseThrow())
                .list();
    }

    public Optional<Owner> ownerOf(RepositoryName repository, String ref) {
        return jdbc.sql("select run_id, agent, founding from branch_owner where repository = ? and ref = ?")
                .params(repository.key(), ref)
                .query((row, _) -> new Owner(row.getString(1), row.getString(2), row.getBoolean(3)))
                .optional();
    }

    /** It replaces the owner of an earlier branch of that name, which the forge no longer has, and all other claims. */
    public void branchCreated(RepositoryName repository, String ref, Owner owner) {
        jdbc.sql("""
                        with rivals as (
                            delete from unanswered_push
                            where repository = ? and ref = ? and (run_id, agent) <> (?, ?))
                        insert into branch_owner (repository, ref, run_id, agent, founding) values (?, ?, ?, ?, ?)
                        on conflict (repository, ref) do update
                        set run_id = excluded.run_id, agent = excluded.agent, founding = excluded.founding""")
                .params(repository.key(), ref, owner.runId(), owner.agent())
                .params(repository.key(), ref, owner.runId(), owner.agent(), owner.founding())
                .update();
    }

    public void branchDeleted(RepositoryName repository, String ref) {
        jdbc.sql("delete from branch_owner where repository = ? and ref = ?")
                .params(repository.key(), ref)
                .update();
    }

    /**
     * Written ahead of a push, in case its answer is never heard.
     *
     * @param newBranch the commit, if the push creates the branch
     */
    public void pushSent(RepositoryName repository, String ref, Owner pusher, @Nullable String newBranch) {
        jdbc.sql("""
                        insert into unanswered_push (repository, ref, run_id, agent, node, new_branch, founding)
                        values (?, ?, ?, ?, ?, ?, ?)
                        on conflict (repository, ref, run_id, agent) do update
                        set node = excluded.node, new_branch = excluded.new_branch, founding = excluded.founding,
                            sent_at = now()""")
                .params(repository.key(), ref, pusher.runId(), pusher.agent(), node)
                .param(newBranch)
                .param(pusher.founding())
                .update();
    }

    public void pushAnswered(RepositoryName repository, String ref, Owner pusher) {
        jdbc.sql("delete from unanswered_push where repository = ? and ref = ? and run_id = ? and agent = ?")
                .params(repository.key(), ref, pusher.runId(), pusher.agent())
                .update();
    }

    /** For the start of a gateway: the runs whose pushes it had open when it died need another fetch. */
    public void doubtUnansweredPushes() {
        jdbc.sql("""
                        update repository_visit set fetched = false
                        where node = ?
                          and (run_id, repository, node) in (select run_id, repository, node from unanswered_push)""").param(node).update();
    }

    /**
     * Gives a branch to the agent whose unanswered push would have created it at just that commit. The other pushes are
     * forgotten only after an hour, since the forge may still be at work on them.
     *
     * @param tips the commit of each ref, as the forge has just reported it
     */
    public void settleUnansweredPushes(RepositoryName repository, Map<String, String> tips) {
        record Claim(String ref, String commit, Owner owner) {}
        List<Claim> claims = jdbc.sql("""
                        select distinct on (ref, new_branch) ref, new_branch, run_id, agent, founding
                        from unanswered_push where repository = ? and new_branch is not null
                        order by ref, new_branch, sent_at""")
                .param(repository.key())
                .query((row, _) -> new Claim(
                        row.getString(1),
                        row.getString(2),
                        new Owner(row.getString(3), row.getString(4), row.getBoolean(5))))
                .list();
        for (Claim claim : claims) {
            if (claim.commit().equals(tips.get(claim.ref()))) {
                branchCreated(repository, claim.ref(), claim.owner());
                pushAnswered(repository, claim.ref(), claim.owner());
            }
        }
        jdbc.sql("delete from unanswered_push where repository = ? and sent_at < now() - interval '1 hour'")
                .param(repository.key())
                .update();
    }

    public void pullRequestOpened(String runId, RepositoryName repository, int number) {
        jdbc.sql("""
                        insert into pull_request_owner (repository, number, run_id) values (?, ?, ?)
                        on conflict (repository, number) do update set run_id = excluded.run_id""").params(repository.key(), number, runId).update();
    }

    public boolean hasOpened(String runId, RepositoryName repository, int number) {
        return exists(
                "pull_request_owner where repository = ? and number = ? and run_id = ?",
                repository.key(),
                number,
                runId);
    }

    private boolean exists(String rows, Object... parameters) {
        return jdbc.sql("select exists (select from " + rows + ")")
                .params(parameters)
                .query(Boolean.class)
                .single();
    }
}
