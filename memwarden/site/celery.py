"""Workers, and what wakes them.

A job's row is the truth. The broker carries only empty wake-ups, so losing or doubling one costs nothing:
the scheduler's next sweep sends another.
"""

import logging
import os
import threading
import time
from typing import Any, NoReturn

from celery import Celery
from celery.worker import WorkController, state
from django.db import Error, close_old_connections
from kombu import Producer

from foundation.jobs import runner
from foundation.jobs.queue import job_ready
from memwarden.site import installation
from memwarden.site.stack.lifetime import finish_on_stop_signals
from memwarden.site.stack.supervisor import GRACE_SECONDS, POLL_SECONDS

logger = logging.getLogger(__name__)

QUEUE = "memwarden"
SWEEP_SECONDS = 2.0
WAKE_GAP_SECONDS = 0.1
MOST_WAITING_WAKE_UPS = 8
# A tenth of a contested core. At 19, a busy machine starves jobs while they hold locks that requests need.
NICENESS = 10

_stopping = threading.Event()

# These outrank any configuration, and the shell may hold another project's.
for _name in [name for name in os.environ if name.startswith("CELERY_")]:
    del os.environ[_name]

# Without Celery's Django fix-up, which would put the working directory on the import path.
app = Celery("memwarden", fixups=[])
app.conf.update(
    broker_url=installation.broker_url(),
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    broker_transport_options={"visibility_timeout": 30, "socket_timeout": 5, "socket_connect_timeout": 5},
    task_default_queue=QUEUE,
    task_ignore_result=True,
    task_publish_retry=False,
    worker_enable_remote_control=False,
    worker_cancel_long_running_tasks_on_connection_loss=False,
)
if installation.broker_url() == installation.DATABASE_BROKER:
    app.conf.broker_transport = "memwarden.site.stack.broker:Transport"
    app.conf.broker_transport_options |= {
        "use_notify": True,
        "notify_throttle_interval_ms": 0,
        "wait_time_seconds": 0,
    }
else:
    # Redis has one list of unacknowledged tasks: our short timeout would run another application's twice.
    app.conf.broker_transport_options |= {"global_keyprefix": f"{QUEUE}:"}


@app.task(name="memwarden.run_due_jobs")
def run_due_jobs() -> None:
    try:
        runner.run_due_jobs(_stopping, model_threads=app.conf["model_threads"])
    except Error as error:  # Celery would log its message.
        logger.warning("The worker lost the database (%s); jobs are kept.", type(error).__name__)
    finally:
        close_old_connections()


class Waker:
    """Sends wake-ups from a thread of its own, so that a request never waits for the broker."""

    def __init__(self) -> None:
        self._wanted = threading.Event()
        threading.Thread(target=self._send_forever, name="waker", daemon=True).start()
        job_ready.connect(self.wake, weak=False)

    def wake(self, **_: Any) -> None:
        self._wanted.set()

    def _send_forever(self) -> NoReturn:
        while True:
            self._wanted.wait()
            try:
                # Only workers listen, and setting that up locks the queue's table.
                with app.connection_for_write(transport_options={"use_notify": False}) as broker:
                    self._send_through(broker)
            except Exception as error:  # Each transport has errors of its own.
                logger.warning("Cannot reach the broker (%s); jobs are kept.", type(error).__name__)
                time.sleep(SWEEP_SECONDS)

    def _send_through(self, broker: Any) -> NoReturn:
        broker.ensure_connection(max_retries=0)
        app.amqp.queues[QUEUE].bind(broker.default_channel).declare()
        producer = Producer(broker)
        while True:
            self._wanted.wait()
            self._wanted.clear()
            if broker.default_channel._size(QUEUE) < MOST_WAITING_WAKE_UPS:
                run_due_jobs.apply_async(producer=producer)
            time.sleep(WAKE_GAP_SECONDS)  # A burst of writes shares one wake-up.


def schedule(waker: Waker) -> NoReturn:
    while True:
        try:
            if runner.sweep():
                waker.wake()
        except Exception as error:  # The database may be restarting; the next sweep tries again.
            logger.warning("The sweep failed (%s).", type(error).__name__)
        finally:
            close_old_connections()
        time.sleep(SWEEP_SECONDS)


def _finish_jobs() -> None:
    """Takes no further job, and hands back those that do not finish in time."""
    _stopping.set()
    deadline = time.monotonic() + GRACE_SECONDS - 1
    while state.active_requests and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
    runner.hand_back_jobs()


def work(*, threads: int, with_scheduler: bool) -> None:
    """Runs jobs on several threads, so that a long one holds up no other, and yields the CPU to requests.

    There is one thread more than may wait for the model, so that embedding and erasure go on while it hangs.
    """
    os.nice(NICENESS)
    finish_on_stop_signals(_finish_jobs)
    app.conf["model_threads"] = threads
    waker = Waker()
    if with_scheduler:
        threading.Thread(target=schedule, args=[waker], name="scheduler", daemon=True).start()
    waker.wake()
    WorkController(
        app=app,
        pool_cls="threads",
        concurrency=threads + 1,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()
