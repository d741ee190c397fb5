# The causes of Arm NN 20.08's departures, for real-implementations.md and `pipeprof explain`.
# Files and functions are those of Debian 12's source. A cause lists each requirement that it helps to break.

- title: Only 15 buffers
  requirements: [T-READ-BURST, T-SLOW-HOST, T-SURVIVE, T-TL-BUSY, T-TL-STRUCTURE-LARGE, T-TL-UNLOAD]
  places:
    - file: src/profiling/BufferManager.cpp
      function: BufferManager::Reserve
    - file: src/profiling/BufferManager.cpp
      function: BufferManager::GetReadableBuffer
    - file: src/profiling/SendThread.cpp
      function: SendThread::Send
  fix: >-
    Make Reserve wait while 15 packets are queued for sending, and then always hand out a buffer,
    allocating one if none is free. Wake the waiters whenever the send thread takes a packet from
    the queue, and when that thread ends. Don't wait when no send thread is running, or on the send
    thread itself, which reserves a buffer for the metadata. A larger pool only postpones the abort.

- title: A full socket drops packets
  requirements: [T-SLOW-HOST]
  places:
    - file: src/profiling/SocketProfilingConnection.cpp
      function: SocketProfilingConnection::WritePacket
  fix: >-
    The socket is non-blocking and each packet gets one write, so a packet is lost whenever the
    socket is full. Write in a loop until every byte has gone, and poll for room when the write
    would block. If a write fails, or the host takes nothing for 5 s, shut the socket down and mark
    the connection as lost, so that a stuck host can't hold up the application for ever. Fix the 15
    buffers with it, since packets now queue up behind the waiting write.

- title: Nothing catches a socket error
  requirements: [T-HANGUP, T-READ-OVERSIZE, T-READ-SPLIT, T-SURVIVE]
  places:
    - file: src/profiling/CommandHandler.cpp
      function: CommandHandler::HandleCommands
    - file: src/profiling/SocketProfilingConnection.cpp
      function: SocketProfilingConnection::ReceivePacket
    - file: src/profiling/SocketProfilingConnection.cpp
      function: SocketProfilingConnection::IsOpen
  fix: >-
    SocketConnectionException derives from none of the types that the command thread catches. Catch
    it there, log it, and end the thread's loop. Where a read ends the connection, wait for any
    write in progress, shut the socket down, and set an atomic flag that IsOpen reads. Close the
    descriptor only once the threads have stopped, because the send thread may still be using it.

- title: A command must arrive whole
  requirements: [T-READ-SPLIT, T-READ-OVERSIZE, T-SURVIVE]
  places:
    - file: src/profiling/SocketProfilingConnection.cpp
      function: SocketProfilingConnection::ReadPacket
    - file: src/profiling/SocketProfilingConnection.cpp
      function: SocketProfilingConnection::ReceivePacket
  fix: >-
    Collect incoming bytes in a member of the connection, and return a packet only when its header
    and its whole body are there. When a read would block, poll for more, and keep what has come
    even if the poll times out. Hang up on a header that announces more than 131,080 bytes, before
    allocating anything for the body.

- title: Writes raise SIGPIPE
  requirements: [T-HANGUP-HALF, T-HANGUP, T-SURVIVE]
  places:
    - file: profiling/common/src/NetworkSockets.cpp
      function: Write
  fix: >-
    Use send with MSG_NOSIGNAL in place of write, which leaves the application's signal handling
    alone. The caller then gets EPIPE, and treats the connection as lost.

- title: The capture thread sleeps through its period
  requirements: [T-EXIT-PROMPT, T-SEL-PROMPT]
  places:
    - file: src/profiling/PeriodicCounterCapture.cpp
      function: PeriodicCounterCapture::Capture
    - file: src/profiling/PeriodicCounterCapture.cpp
      function: PeriodicCounterCapture::Stop
    - file: src/profiling/PeriodicCounterCapture.cpp
      function: PeriodicCounterCapture::Start
  fix: >-
    Replace both sleeps in the capture loop with a timed wait on a condition variable and a flag.
    Set the flag and notify in Stop, before the join. Do the same in Start when the thread is
    already running, or a shorter period takes effect only after the old one has run out. Clear the
    flag after each wait, and before starting a new thread.

- title: Repeated uids are kept
  requirements: [T-SEL-DISTINCT]
  places:
    - file: src/profiling/PeriodicCounterSelectionCommandHandler.cpp
      function: PeriodicCounterSelectionCommandHandler::operator()
  fix: >-
    Remove the duplicates from the valid uids right after they are sorted. That has to come before
    the list is split between Arm NN's counters and the backends', so that the capture and the echo
    both get the shorter list.

- title: The timeline directory is 4 bytes short
  requirements: [T-TL-DIRECTORY-LENGTH]
  places:
    - file: src/profiling/ProfilingUtils.cpp
      function: WriteTimelineMessageDirectoryPackage
  fix: >-
    The function writes a 4-byte count of the declarations, and leaves it out of the body's length.
    Add those 4 bytes to the length, which corrects both the header and the number of bytes sent.

- title: The end of a network is never sent
  requirements: [T-TL-UNLOAD, T-SURVIVE]
  places:
    - file: src/armnn/Runtime.cpp
      function: Runtime::UnloadNetwork
  fix: >-
    Commit the timeline writer after recording the network's end. That sends the event, and returns
    the buffer that each unload otherwise takes from the pool for good. The runtime's destructor
    unloads by the same function, so networks that are still loaded at exit get their ends too.

- title: Every workload is reported under every layer
  requirements: [T-TL-ONE-PARENT, T-TL-STRUCTURE-LARGE]
  places:
    - file: src/armnn/LoadedNetwork.cpp
      function: LoadedNetwork::SendNetworkStructure
    - file: src/armnn/LoadedNetwork.cpp
      function: LoadedNetwork::LoadedNetwork
  fix: >-
    As the constructor creates each workload, record which layer it belongs to. In the structure
    report, give each inner layer that one workload in place of the whole queue. The report then
    grows with the number of layers, and not with its square.

- title: Each load reuses the GUIDs of the layers
  requirements: [T-TL-SINGLE]
  places:
    - file: src/armnn/LoadedNetwork.cpp
      function: LoadedNetwork::LoadedNetwork
    - file: src/armnn/layers/LayerCloneBase.hpp
      function: Layer::CloneBase
  fix: >-
    Cloning a layer copies its GUID, so every network that is optimized from one model has the same
    ones. Leave the cloning as it is, and have the LoadedNetwork constructor give each layer a fresh
    GUID, whether the timeline is on or off. Do it after the workloads are created, so that debug
    callbacks keep the model's GUIDs, and report the network only after that. A layer's GUID in the
    timeline then differs from the one that the application sees in its model.

- title: An inference checks the timeline several times
  requirements: [T-TL-REFERENCES]
  places:
    - file: src/armnn/LoadedNetwork.cpp
      function: LoadedNetwork::EnqueueWorkload
    - file: src/armnn/LoadedNetwork.cpp
      function: LoadedNetwork::EnqueueInput
    - file: src/armnn/LoadedNetwork.cpp
      function: LoadedNetwork::EnqueueOutput
  fix: >-
    Each input, each output and the inference itself ask separately whether the timeline is on, so
    an activation between them reports executions of workloads that were never declared. Get the
    timeline writer once in EnqueueWorkload, before the inputs are prepared, and pass it to the
    other two functions. An inference is then reported whole or not at all.

- title: Activation races with loads and unloads
  requirements: [T-TL-REFERENCES, T-SURVIVE]
  places:
    - file: src/profiling/ActivateTimelineReportingCommandHandler.cpp
      function: ActivateTimelineReportingCommandHandler::operator()
    - file: src/armnn/Runtime.cpp
      function: Runtime::ReportStructure
    - file: src/armnn/Runtime.cpp
      function: Runtime::LoadNetwork
    - file: src/armnn/Runtime.cpp
      function: Runtime::UnloadNetwork
    - file: src/armnn/LoadedNetwork.cpp
      function: LoadedNetwork::LoadedNetwork
  fix: >-
    Activation walks the loaded networks with no lock, so it can miss one that is being loaded, or
    read one that is being freed. Add a mutex, and hold it in the activation from the timeline
    directory until the structure is reported. Move the report of a load from the LoadedNetwork
    constructor to LoadNetwork, and hold that mutex while checking whether the timeline is on,
    reporting the network and storing it. Hold it likewise in UnloadNetwork, from that check until
    the network is erased, and in both take it before the runtime's own mutex.

- title: A late ack brings no structure
  requirements: [T-TL-REFERENCES, T-TL-STRUCTURE]
  places:
    - file: src/profiling/ConnectionAcknowledgedCommandHandler.cpp
      function: ConnectionAcknowledgedCommandHandler::operator()
    - file: src/profiling/ProfilingService.cpp
      function: ProfilingService::ResetExternalProfilingOptions
  fix: >-
    If the application asks for the timeline and the ack comes after the runtime's 3 s wait,
    networks that were loaded meanwhile are never declared. Keep the timeline off until the ack,
    whatever the options say. After the counter directory, have the ack's handler turn it on by the
    same routine as activate_timeline, which also reports the loaded networks.

- title: No packet can exceed 4 KiB
  requirements: [T-ACK-DIRECTORY, T-FRAME-MAX-LENGTH]
  places:
    - file: src/profiling/BufferManager.cpp
      function: BufferManager::Reserve
    - file: src/profiling/SendCounterPacket.cpp
      function: SendCounterPacket::SendCounterDirectoryPacket
    - file: src/profiling/SendCounterPacket.cpp
      function: SendCounterPacket::SendStreamMetaDataPacket
  fix: >-
    Reserve refuses a request of more than 4,096 bytes, so a larger counter directory is never sent.
    Allocate a buffer of the requested size for it, up to 1,000,000 bytes, which is within what
    gatord takes. Announce that limit in the stream metadata, under a constant of its own: the
    existing one also sets the size of timeline packets.
