<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="zh_CN">
<context>
    <name>ks</name>
    <message>
        <source>1 point</source>
        <translation>1 个点</translation>
    </message>
    <message>
        <source>{} points</source>
        <translation>{} 个点</translation>
    </message>
    <message>
        <source>{} in {} clouds</source>
        <translation>{}，分属 {} 个点云</translation>
    </message>
    <message>
        <source>, colour</source>
        <translation>，含颜色</translation>
    </message>
    <message>
        <source>, intensity</source>
        <translation>，含强度</translation>
    </message>
    <message>
        <source>{:c} from {:.{}g} to {:.{}g}</source>
        <translation>{:c} 从 {:.{}g} 到 {:.{}g}</translation>
    </message>
    <message>
        <source>stereo pair, {} × {}</source>
        <translation>双目图像对，{} × {}</translation>
    </message>
    <message>
        <source>ground-truth disparity {:.3g} to {:.3g}, at {} pixels</source>
        <translation>真值视差 {:.3g} 至 {:.3g}，共 {} 个像素</translation>
    </message>
    <message>
        <source>no ground truth</source>
        <translation>无真值</translation>
    </message>
    <message>
        <source>focal length {:.5g} px, baseline {:.3g} m</source>
        <translation>焦距 {:.5g} 像素，基线长 {:.3g} 米</translation>
    </message>
    <message>
        <source>and more, which `inspect --json` lists</source>
        <translation>以及更多，`inspect --json` 会列出</translation>
    </message>
    <message>
        <source>columns not used: {}</source>
        <translation>未使用的列：{}</translation>
    </message>
    <message>
        <source>arrays not used for the cloud: {}</source>
        <translation>点云未使用的数组：{}</translation>
    </message>
    <message>
        <source>arrays not used: {}</source>
        <translation>未使用的数组：{}</translation>
    </message>
    <message>
        <source>files not used: {}</source>
        <translation>未使用的文件：{}</translation>
    </message>
    <message>
        <source>{} tensors ({})</source>
        <translation>{} 个张量（{}）</translation>
    </message>
    <message>
        <source>{} faster</source>
        <translation>快 {}</translation>
    </message>
    <message>
        <source>{} slower</source>
        <translation>慢 {}</translation>
    </message>
    <message>
        <source>{} is wrong: {}.</source>
        <translation>{} 结果错误：{}。</translation>
    </message>
    <message>
        <source>{} crashed: {}.</source>
        <translation>{} 崩溃：{}。</translation>
    </message>
    <message>
        <source>{} timed out: {}.</source>
        <translation>{} 超时：{}。</translation>
    </message>
    <message>
        <source>{} was skipped: {}.</source>
        <translation>{} 已跳过：{}。</translation>
    </message>
    <message>
        <source>{} failed: {}.</source>
        <translation>{} 运行失败：{}。</translation>
    </message>
    <message>
        <source>{} takes {}.</source>
        <translation>{} 耗时 {}。</translation>
    </message>
    <message>
        <source>{} takes {}; {}.</source>
        <translation>{} 耗时 {}；{}。</translation>
    </message>
    <message>
        <source>The reference takes about {}; that time is provisional.</source>
        <translation>参考实现耗时约 {}；该时间为暂定值。</translation>
    </message>
    <message>
        <source>{} is right on your input and takes about {}. That is provisional, until its audits, edge cases and timing are done.</source>
        <translation>{} 在你的输入上结果正确，耗时约 {}。在审查、边界用例和计时完成之前，这只是暂定结果。</translation>
    </message>
    <message>
        <source>has no time yet</source>
        <translation>尚未计时</translation>
    </message>
    <message>
        <source>takes {} on the CPU</source>
        <translation>在 CPU 上耗时 {}</translation>
    </message>
    <message>
        <source>takes {} cold</source>
        <translation>冷缓存耗时 {}</translation>
    </message>
    <message>
        <source>{}: {}</source>
        <translation>{}：{}</translation>
    </message>
    <message>
        <source>The libtorch reference {}.</source>
        <translation>libtorch 参考实现{}。</translation>
    </message>
    <message>
        <source>{} is identical to the reference and {}.</source>
        <translation>{} 与参考实现完全一致，{}。</translation>
    </message>
    <message>
        <source>{} is equivalent to the reference and {}.</source>
        <translation>{} 与参考实现等价，{}。</translation>
    </message>
    <message>
        <source>{} on {}</source>
        <translation>{}，输入为 {}</translation>
    </message>
    <message>
        <source>faster</source>
        <translation>更快</translation>
    </message>
    <message>
        <source>slower</source>
        <translation>更慢</translation>
    </message>
    <message>
        <source>same</source>
        <translation>持平</translation>
    </message>
    <message>
        <source>undecided</source>
        <translation>无法判定</translation>
    </message>
    <message>
        <source>newly wrong</source>
        <translation>新出现错误</translation>
    </message>
    <message>
        <source>still wrong</source>
        <translation>仍然错误</translation>
    </message>
    <message>
        <source>fixed</source>
        <translation>已修复</translation>
    </message>
    <message>
        <source>added</source>
        <translation>新增</translation>
    </message>
    <message>
        <source>removed</source>
        <translation>已移除</translation>
    </message>
    <message>
        <source>not run</source>
        <translation>未运行</translation>
    </message>
    <message>
        <source>{} ({} to {})</source>
        <translation>{}（{} 至 {}）</translation>
    </message>
    <message>
        <source>In the baseline run it failed.</source>
        <translation>它在基线运行中失败。</translation>
    </message>
    <message>
        <source>In the baseline run it was right.</source>
        <translation>它在基线运行中正确。</translation>
    </message>
    <message>
        <source>the same</source>
        <translation>持平</translation>
    </message>
    <message>
        <source>Against the baseline&apos;s {}, it is {}.</source>
        <translation>与基线的 {} 相比：{}。</translation>
    </message>
    <message>
        <source>This pair has no ground truth, so the match cannot be checked.</source>
        <translation>此图像对没有真值，无法判断匹配是否正确。</translation>
    </message>
    <message>
        <source>The ground truth has no disparity at this pixel.</source>
        <translation>此像素的真值视差未知。</translation>
    </message>
    <message>
        <source>The match is right, to {:.1f} px.</source>
        <translation>匹配正确，误差 {:.1f} 像素。</translation>
    </message>
    <message>
        <source>The match is right, to {:.1f} px, though the right camera cannot see this pixel.</source>
        <translation>匹配正确，误差 {:.1f} 像素，尽管右相机看不到此像素。</translation>
    </message>
    <message>
        <source>the reference has it right, so the kernel is at fault</source>
        <translation>参考实现是对的，问题出在内核</translation>
    </message>
    <message>
        <source>it is occluded, since its true match, x {:.0f}, lies outside the right image</source>
        <translation>此像素被遮挡，其真实匹配点 x {:.0f} 落在右图之外</translation>
    </message>
    <message>
        <source>it is occluded. In the right image a nearer surface (disparity {:.0f}, against {:.0f}) covers its true match at x {:.0f}</source>
        <translation>此像素被遮挡。在右图中，更近的表面（视差 {:.0f}，此处为 {:.0f}）挡住了它在 x {:.0f} 处的真实匹配点</translation>
    </message>
    <message>
        <source>its ground-truth disparity, {:.0f}, is beyond the {} that were searched. Raise `disparities`</source>
        <translation>其真值视差 {:.0f} 超出了 {} 的搜索范围，请调大 `disparities`</translation>
    </message>
    <message>
        <source>its true match at x {:.0f} gets only {:.0f}% of the weight, and the output blends it with the others</source>
        <translation>它在 x {:.0f} 处的真实匹配点只得到 {:.0f}% 的权重，输出把它与其他候选混在了一起</translation>
    </message>
    <message>
        <source>its true match at x {:.0f} can be seen, but other places look more alike, as on plain or repeating texture</source>
        <translation>它在 x {:.0f} 处的真实匹配点可见，但别处看起来更相似，常见于弱纹理或重复纹理</translation>
    </message>
    <message>
        <source>The match is off by {:.1f} px: {}.</source>
        <translation>匹配偏差 {:.1f} 像素：{}。</translation>
    </message>
    <message>
        <source>A report of Nsight Compute&apos;s has its own roofline: open it there.</source>
        <translation>Nsight Compute 的报告自带屋顶线图：请在那里打开。</translation>
    </message>
    <message>
        <source>{} has no time, so it has no place on a roofline. Select a row that has one.</source>
        <translation>{} 没有耗时数据，无法画在屋顶线图上。请选择有耗时的行。</translation>
    </message>
    <message>
        <source>This run did not measure the device&apos;s peak bandwidth and compute. Run again, and not as a quick run.</source>
        <translation>此次运行没有测量设备的峰值带宽和算力。请关闭快速模式后重新运行。</translation>
    </message>
    <message>
        <source>By the textbook algorithm&apos;s count, {} reaches {}. That does not say what bounds it.</source>
        <translation>按教科书算法计数，{} 达到 {}。这并不能说明它的瓶颈在哪里。</translation>
    </message>
    <message>
        <source>{} executes {}, which is {}% of the bandwidth roof at its arithmetic intensity.</source>
        <translation>{} 实际执行 {}，是其算术强度下带宽屋顶的 {}%。</translation>
    </message>
    <message>
        <source>{} executes {}, which is {}% of the float32 roof.</source>
        <translation>{} 实际执行 {}，是 float32 屋顶的 {}%。</translation>
    </message>
    <message>
        <source>Its FLOPs and DRAM bytes were measured by Nsight Compute. Rows that were not profiled are placed by the textbook algorithm&apos;s FLOPs, and by the bytes of their inputs and outputs.</source>
        <translation>它的 FLOP 数和 DRAM 字节数由 Nsight Compute 实测。未剖析的行按教科书算法的 FLOP 数及其输入输出的字节数定位。</translation>
    </message>
    <message>
        <source>FLOPs are those of the textbook algorithm, and bytes are its inputs and outputs, counted once. Profile the row to measure both.</source>
        <translation>FLOP 数按教科书算法计，字节数为输入和输出各计一次。剖析这一行即可实测两者。</translation>
    </message>
    <message>
        <source>These results do not count their operations and bytes. An op of your own does, with `operations` in its spec.</source>
        <translation>这些结果没有统计运算量和字节数。自定义算子可在其规格中用 `operations` 给出。</translation>
    </message>
    <message>
        <source>With transfers, the CPU still wins at {}.</source>
        <translation>计入传输后，在 {}下 CPU 仍然更快。</translation>
    </message>
    <message>
        <source>The CPU still wins at {}, the largest size tried.</source>
        <translation>在尝试过的最大规模 {}下，CPU 仍然更快。</translation>
    </message>
    <message>
        <source>With transfers, it wins at every size tried, and by {} at {}.</source>
        <translation>计入传输后，GPU 在所有尝试过的规模下都更快，{1}时快 {0}。</translation>
    </message>
    <message>
        <source>The GPU wins at every size tried: {} at {}, and {} at {}.</source>
        <translation>GPU 在所有尝试过的规模下都更快：{1}时为 {0}，{3}时为 {2}。</translation>
    </message>
    <message>
        <source>With transfers, it wins from about {}, and by {} at {}.</source>
        <translation>计入传输后，GPU 从约 {0}起占优，{2}时快 {1}。</translation>
    </message>
    <message>
        <source>The GPU wins from about {}, and by {} at {}.</source>
        <translation>GPU 从约 {0}起占优，{2}时快 {1}。</translation>
    </message>
    <message>
        <source>No GPU ran, so there is no size from which it wins.</source>
        <translation>没有 GPU 参与运行，因此无法得出 GPU 从多大规模起占优。</translation>
    </message>
    <message>
        <source>No CPU variant ran, so the GPU has nothing to win against.</source>
        <translation>没有 CPU 实现参与运行，GPU 无从比较。</translation>
    </message>
    <message>
        <source>This run did not time the transfers.</source>
        <translation>本次运行未对传输计时。</translation>
    </message>
    <message>
        <source>{} That is {} against {}, with the data already on the GPU. {}</source>
        <translation>{}比较的是 {} 与 {}，数据已在 GPU 上。{}</translation>
    </message>
    <message>
        <source>{}, from left to right: {}</source>
        <translation>{}，从左到右：{}</translation>
    </message>
    <message>
        <source>{} clouds</source>
        <translation>{} 个点云</translation>
    </message>
    <message>
        <source>cold takes {} more than warm, which finds its data in L2</source>
        <translation>冷缓存比热缓存多用 {}，后者的数据已在 L2 中</translation>
    </message>
    <message>
        <source>warm takes {} more than cold, as it must first write back what the last call left in L2</source>
        <translation>热缓存比冷缓存多用 {}，因为要先写回上次调用留在 L2 中的数据</translation>
    </message>
    <message>
        <source>a graph saves {} of gaps between launches</source>
        <translation>CUDA 图省去了 {} 的启动间隙</translation>
    </message>
    <message>
        <source>a graph costs {} more to start than it saves</source>
        <translation>CUDA 图的启动开销比它省下的时间多 {}</translation>
    </message>
    <message>
        <source>the host adds {} to launch it and wait</source>
        <translation>主机启动并等待另需 {}</translation>
    </message>
    <message>
        <source>the modes agree within 5%, so neither the cache nor launching matters here</source>
        <translation>各模式相差不到 5%，缓存和启动开销在此都无关紧要</translation>
    </message>
    <message>
        <source>it cannot be captured in a graph</source>
        <translation>它无法被捕获为 CUDA 图</translation>
    </message>
    <message>
        <source>an empty kernel reads {}</source>
        <translation>空内核的读数为 {}</translation>
    </message>
    <message>
        <source>The GPU&apos;s clocks were not read, since NVML did not answer.</source>
        <translation>NVML 没有响应，未读取 GPU 频率。</translation>
    </message>
    <message>
        <source>{} to {}</source>
        <translation>{} 至 {}</translation>
    </message>
    <message>
        <source>Covered: {}.</source>
        <translation>已覆盖：{}。</translation>
    </message>
    <message>
        <source>the GPU ran at {} MHz</source>
        <translation>GPU 频率 {} MHz</translation>
    </message>
    <message>
        <source>its clock</source>
        <translation>GPU 频率</translation>
    </message>
    <message>
        <source>its memory ran at {} MHz</source>
        <translation>显存频率 {} MHz</translation>
    </message>
    <message>
        <source>its memory&apos;s clock</source>
        <translation>显存频率</translation>
    </message>
    <message>
        <source>it reached {} °C</source>
        <translation>最高温度 {} °C</translation>
    </message>
    <message>
        <source>its temperature</source>
        <translation>温度</translation>
    </message>
    <message>
        <source>nothing throttled it</source>
        <translation>没有降频</translation>
    </message>
    <message>
        <source>it was throttled by {}</source>
        <translation>降频原因：{}</translation>
    </message>
    <message>
        <source>whether it was throttled</source>
        <translation>是否降频</translation>
    </message>
    <message>
        <source>no other process used it</source>
        <translation>没有其他进程占用</translation>
    </message>
    <message>
        <source>other processes on it: {}</source>
        <translation>其他占用进程：{}</translation>
    </message>
    <message>
        <source>whether other processes used it</source>
        <translation>是否有其他进程使用</translation>
    </message>
    <message>
        <source>NVML did not tell {}</source>
        <translation>NVML 未给出：{}</translation>
    </message>
    <message>
        <source>{} audits passed</source>
        <translation>{} 项审查通过</translation>
    </message>
    <message>
        <source>not run: {}</source>
        <translation>未运行：{}</translation>
    </message>
    <message>
        <source>it is bitwise repeatable</source>
        <translation>结果逐位可复现</translation>
    </message>
    <message>
        <source>its last bits vary between calls</source>
        <translation>各次调用的末几位不同</translation>
    </message>
    <message>
        <source>This input tests nothing: {}.</source>
        <translation>此输入检验不出任何问题：{}。</translation>
    </message>
    <message>
        <source>edge cases: {} passed, {} declined, {} failed</source>
        <translation>边界用例：{} 个通过，{} 个被拒绝，{} 个失败</translation>
    </message>
    <message>
        <source>it declined because {}</source>
        <translation>拒绝的原因：{}</translation>
    </message>
    <message>
        <source>left out: {}</source>
        <translation>未运行：{}</translation>
    </message>
    <message>
        <source>The fastest build is {}{}.</source>
        <translation>最快的构建是 {}{}。</translation>
    </message>
    <message>
        <source>, within noise of {}</source>
        <translation>，与 {} 的差异在噪声范围内</translation>
    </message>
    <message>
        <source>{} (1 sample)</source>
        <translation>{}（1 个样本）</translation>
    </message>
    <message>
        <source>{} ({} samples)</source>
        <translation>{}（{} 个样本）</translation>
    </message>
    <message>
        <source>about {}</source>
        <translation>约 {}</translation>
    </message>
    <message>
        <source>too few samples</source>
        <translation>样本太少</translation>
    </message>
    <message>
        <source>within noise</source>
        <translation>噪声范围内</translation>
    </message>
    <message>
        <source>{} (with launch overhead)</source>
        <translation>{}（含启动开销）</translation>
    </message>
    <message>
        <source>{} ({})</source>
        <translation>{}（{}）</translation>
    </message>
    <message>
        <source>{} (with launch overhead, {})</source>
        <translation>{}（含启动开销，{}）</translation>
    </message>
    <message>
        <source>not finite</source>
        <translation>非有限值</translation>
    </message>
    <message>
        <source>identical</source>
        <translation>完全一致</translation>
    </message>
    <message>
        <source>equivalent</source>
        <translation>等价</translation>
    </message>
    <message>
        <source>wrong</source>
        <translation>结果错误</translation>
    </message>
    <message>
        <source>error</source>
        <translation>出错</translation>
    </message>
    <message>
        <source>crashed</source>
        <translation>崩溃</translation>
    </message>
    <message>
        <source>timeout</source>
        <translation>超时</translation>
    </message>
    <message>
        <source>skipped</source>
        <translation>已跳过</translation>
    </message>
    <message>
        <source>{} so far</source>
        <translation>目前{}</translation>
    </message>
    <message>
        <source>not checked</source>
        <translation>未校验</translation>
    </message>
    <message>
        <source>as reported</source>
        <translation>按原报告</translation>
    </message>
    <message>
        <source>CPU wall clock</source>
        <translation>CPU 挂钟时间</translation>
    </message>
    <message>
        <source>cold, with launch overhead</source>
        <translation>冷缓存，含启动开销</translation>
    </message>
    <message>
        <source>warm, with launch overhead</source>
        <translation>热缓存，含启动开销</translation>
    </message>
    <message>
        <source>cold</source>
        <translation>冷缓存</translation>
    </message>
    <message>
        <source>warm</source>
        <translation>热缓存</translation>
    </message>
    <message>
        <source>graph</source>
        <translation>CUDA 图</translation>
    </message>
    <message>
        <source>host</source>
        <translation>主机</translation>
    </message>
    <message>
        <source>, with 1 kernel for {}</source>
        <translation>，1 个内核用时 {}</translation>
    </message>
    <message>
        <source>, with {} kernels for {}</source>
        <translation>，{} 个内核共用时 {}</translation>
    </message>
    <message>
        <source>; GPU {} is idle for {:.1f}%</source>
        <translation>；GPU {} 空闲 {:.1f}%</translation>
    </message>
    <message>
        <source>Cold</source>
        <translation>冷缓存</translation>
    </message>
    <message>
        <source>The median time by CUDA events, with L2 overwritten before each call.</source>
        <translation>CUDA 事件计时的中位数，每次调用前覆盖 L2。</translation>
    </message>
    <message>
        <source>Warm</source>
        <translation>热缓存</translation>
    </message>
    <message>
        <source>The median time by CUDA events, with L2 as the previous call left it.</source>
        <translation>CUDA 事件计时的中位数，L2 保持上一次调用后的状态。</translation>
    </message>
    <message>
        <source>Graph</source>
        <translation>CUDA 图</translation>
    </message>
    <message>
        <source>The median time of a CUDA graph&apos;s replay, warm.</source>
        <translation>热缓存下重放 CUDA 图的耗时中位数。</translation>
    </message>
    <message>
        <source>Host</source>
        <translation>主机</translation>
    </message>
    <message>
        <source>The median time from the launch until the stream is synchronised, on the host&apos;s clock.</source>
        <translation>从启动到流同步完成的耗时中位数，按主机时钟计。</translation>
    </message>
    <message>
        <source>The sum of the kernels&apos; and copies&apos; durations in one cold call, without the gaps between them.</source>
        <translation>一次冷缓存调用中各内核与拷贝的耗时之和，不含其间的空隙。</translation>
    </message>
    <message>
        <source>Launches</source>
        <translation>启动次数</translation>
    </message>
    <message>
        <source>The kernels, copies and fills in one call.</source>
        <translation>一次调用中的内核、拷贝和填充的数量。</translation>
    </message>
    <message>
        <source>Peak memory</source>
        <translation>峰值内存</translation>
    </message>
    <message>
        <source>The most memory that one call needs beyond its inputs and outputs.</source>
        <translation>一次调用在输入和输出之外所需的最大内存。</translation>
    </message>
    <message>
        <source>Compilation</source>
        <translation>编译</translation>
    </message>
    <message>
        <source>The import of a Python file, and what its first call took beyond a later one. No other time includes it.</source>
        <translation>导入 Python 文件的时间，加上首次调用比后续调用多用的时间。其他时间均不包含这一项。</translation>
    </message>
    <message>
        <source>Autotuning</source>
        <translation>自动调优</translation>
    </message>
    <message>
        <source>What Triton took to compile and time its candidate configurations. No other time includes it.</source>
        <translation>Triton 编译各候选配置并为其计时所用的时间。其他时间均不包含这一项。</translation>
    </message>
    <message>
        <source>Memory-bound time</source>
        <translation>访存受限耗时</translation>
    </message>
    <message>
        <source>The op&apos;s minimum traffic, divided by the measured bandwidth of a copy.</source>
        <translation>算子的最小访存量除以实测的拷贝带宽。</translation>
    </message>
    <message>
        <source>Effective bandwidth</source>
        <translation>有效带宽</translation>
    </message>
    <message>
        <source>The op&apos;s minimum traffic, divided by the measured time.</source>
        <translation>算子的最小访存量除以实测耗时。</translation>
    </message>
    <message>
        <source>Bandwidth utilisation</source>
        <translation>带宽利用率</translation>
    </message>
    <message>
        <source>The memory-bound time, divided by the measured time.</source>
        <translation>访存受限耗时除以实测耗时。</translation>
    </message>
    <message>
        <source>median {}</source>
        <translation>中位数 {}</translation>
    </message>
    <message>
        <source>quartiles {} to {}, of {} samples</source>
        <translation>四分位数 {} 至 {}，共 {} 个样本</translation>
    </message>
    <message>
        <source>baseline {}</source>
        <translation>基线 {}</translation>
    </message>
    <message>
        <source>, on a log scale</source>
        <translation>（对数坐标）</translation>
    </message>
    <message>
        <source>; dashed: the baseline</source>
        <translation>；虚线为基线</translation>
    </message>
    <message>
        <source>; rings: the baseline</source>
        <translation>；圆环：基线</translation>
    </message>
    <message>
        <source>empty kernel</source>
        <translation>空内核</translation>
    </message>
    <message>
        <source>{}, by mode</source>
        <translation>{} 的各计时模式</translation>
    </message>
    <message>
        <source>Its plan, made once</source>
        <translation>执行计划（只生成一次）</translation>
    </message>
    <message>
        <source>Each stage alone</source>
        <translation>各阶段单独计时</translation>
    </message>
    <message>
        <source>Op</source>
        <translation>算子</translation>
    </message>
    <message>
        <source>Variant</source>
        <translation>实现</translation>
    </message>
    <message>
        <source>Device</source>
        <translation>设备</translation>
    </message>
    <message>
        <source>Verdict</source>
        <translation>判定</translation>
    </message>
    <message>
        <source>Identical means the reference&apos;s bits. Equivalent means within the tolerance.</source>
        <translation>“一致”指与参考实现逐位相同，“等价”指误差在容差之内。</translation>
    </message>
    <message>
        <source>Median</source>
        <translation>中位数</translation>
    </message>
    <message>
        <source>The median time, ± half the interquartile range.</source>
        <translation>耗时的中位数，± 四分位距的一半。</translation>
    </message>
    <message>
        <source>Timed as</source>
        <translation>计时方式</translation>
    </message>
    <message>
        <source>Speed-up</source>
        <translation>加速比</translation>
    </message>
    <message>
        <source>Speed-up over {}</source>
        <translation>相对 {} 的加速比</translation>
    </message>
    <message>
        <source>The median time of {}, divided by this variant&apos;s.</source>
        <translation>{} 的中位时间除以此变体的中位时间。</translation>
    </message>
    <message>
        <source>Time against baseline</source>
        <translation>相对基线的耗时</translation>
    </message>
    <message>
        <source>Max abs err</source>
        <translation>最大绝对误差</translation>
    </message>
    <message>
        <source>The maximum absolute error of the floating-point outputs: against float64 where the op has that result, and otherwise against the reference.</source>
        <translation>浮点输出的最大绝对误差：算子有 float64 结果时与之比较，否则与参考实现比较。</translation>
    </message>
    <message>
        <source>Max rel err</source>
        <translation>最大相对误差</translation>
    </message>
    <message>
        <source>The maximum relative error, over the elements that are further from zero than their tolerance.</source>
        <translation>最大相对误差，只计绝对值大于其容差的元素。</translation>
    </message>
    <message>
        <source>Metrics</source>
        <translation>指标</translation>
    </message>
    <message>
        <source>Problem</source>
        <translation>问题设置</translation>
    </message>
    <message>
        <source>Note</source>
        <translation>备注</translation>
    </message>
    <message>
        <source>provisional</source>
        <translation>暂定</translation>
    </message>
    <message>
        <source>By stage</source>
        <translation>按阶段</translation>
    </message>
    <message>
        <source>GPU time</source>
        <translation>GPU 耗时</translation>
    </message>
    <message>
        <source>The median over some cold calls, for all of these launches together.</source>
        <translation>若干次冷缓存调用的中位数，为这些启动的总耗时。</translation>
    </message>
    <message>
        <source>Grid</source>
        <translation>网格</translation>
    </message>
    <message>
        <source>Block</source>
        <translation>线程块</translation>
    </message>
    <message>
        <source>Occupancy</source>
        <translation>占用率</translation>
    </message>
    <message>
        <source>The theoretical occupancy, and what limits it.</source>
        <translation>理论占用率及其限制因素。</translation>
    </message>
    <message>
        <source>Duration</source>
        <translation>时长</translation>
    </message>
    <message>
        <source>Under Nsight Compute, with the caches flushed before each kernel.</source>
        <translation>在 Nsight Compute 下测得，每个核函数之前都清空缓存。</translation>
    </message>
    <message>
        <source>Compute throughput</source>
        <translation>计算吞吐率</translation>
    </message>
    <message>
        <source>The busiest pipeline of the SMs, against its peak.</source>
        <translation>SM 中最忙的流水线，相对于其峰值。</translation>
    </message>
    <message>
        <source>Memory throughput</source>
        <translation>内存吞吐率</translation>
    </message>
    <message>
        <source>The busiest part of the memory system, against its peak.</source>
        <translation>内存系统中最忙的部分，相对于其峰值。</translation>
    </message>
    <message>
        <source>Issue slots busy</source>
        <translation>发射槽忙碌率</translation>
    </message>
    <message>
        <source>The share of cycles in which a warp scheduler issues an instruction.</source>
        <translation>线程束调度器发射指令的周期所占的比例。</translation>
    </message>
    <message>
        <source>L1 and shared memory throughput</source>
        <translation>L1 与共享内存吞吐率</translation>
    </message>
    <message>
        <source>Against its peak, over the cycles in which the SM is active.</source>
        <translation>在 SM 活跃的周期内，相对于其峰值。</translation>
    </message>
    <message>
        <source>L2 throughput</source>
        <translation>L2 吞吐率</translation>
    </message>
    <message>
        <source>DRAM throughput</source>
        <translation>DRAM 吞吐率</translation>
    </message>
    <message>
        <source>Read from DRAM</source>
        <translation>从 DRAM 读取</translation>
    </message>
    <message>
        <source>Written to DRAM</source>
        <translation>写入 DRAM</translation>
    </message>
    <message>
        <source>Stores that are still in L2 when the kernel ends are not counted.</source>
        <translation>核函数结束时仍在 L2 中的写入不计在内。</translation>
    </message>
    <message>
        <source>Read from L2</source>
        <translation>从 L2 读取</translation>
    </message>
    <message>
        <source>Written to L2</source>
        <translation>写入 L2</translation>
    </message>
    <message>
        <source>L1 hit rate</source>
        <translation>L1 命中率</translation>
    </message>
    <message>
        <source>L2 hit rate</source>
        <translation>L2 命中率</translation>
    </message>
    <message>
        <source>Excess global sectors</source>
        <translation>多余的全局内存扇区</translation>
    </message>
    <message>
        <source>The share of 32-byte sectors that coalesced accesses would not have touched.</source>
        <translation>合并访问本不会触及的 32 字节扇区所占的比例。</translation>
    </message>
    <message>
        <source>Excess shared wavefronts</source>
        <translation>多余的共享内存波前</translation>
    </message>
    <message>
        <source>The share of shared memory&apos;s wavefronts that bank conflicts cause.</source>
        <translation>共享内存的波前中由存储体冲突造成的比例。</translation>
    </message>
    <message>
        <source>Local memory traffic</source>
        <translation>局部内存流量</translation>
    </message>
    <message>
        <source>Register spills, and arrays that are indexed at run time.</source>
        <translation>寄存器溢出，以及在运行时索引的数组。</translation>
    </message>
    <message>
        <source>Theoretical occupancy</source>
        <translation>理论占用率</translation>
    </message>
    <message>
        <source>Achieved occupancy</source>
        <translation>实际占用率</translation>
    </message>
    <message>
        <source>Waves</source>
        <translation>波数</translation>
    </message>
    <message>
        <source>The grid&apos;s blocks, divided by those that fit on the GPU at once.</source>
        <translation>网格的线程块数，除以 GPU 上能同时容纳的线程块数。</translation>
    </message>
    <message>
        <source>Registers</source>
        <translation>寄存器</translation>
    </message>
    <message>
        <source>The registers of each thread.</source>
        <translation>每个线程的寄存器数。</translation>
    </message>
    <message>
        <source>Shared memory</source>
        <translation>共享内存</translation>
    </message>
    <message>
        <source>The static and dynamic shared memory of each block.</source>
        <translation>每个线程块的静态和动态共享内存。</translation>
    </message>
    <message>
        <source>Warp instructions</source>
        <translation>线程束指令数</translation>
    </message>
    <message>
        <source>Active threads per warp</source>
        <translation>每个线程束的活跃线程数</translation>
    </message>
    <message>
        <source>FLOPs</source>
        <translation>FLOP 数</translation>
    </message>
    <message>
        <source>The adds, multiplies and tensor core operations that were executed. An FMA counts as two.</source>
        <translation>实际执行的加法、乘法和张量核心运算。一次 FMA 计为两次。</translation>
    </message>
    <message>
        <source>Kernel or copy in one call, by CUPTI</source>
        <translation>一次调用中的内核或拷贝（来自 CUPTI）</translation>
    </message>
    <message>
        <source>passed</source>
        <translation>通过</translation>
    </message>
    <message>
        <source>failed</source>
        <translation>失败</translation>
    </message>
    <message>
        <source>Fault looked for</source>
        <translation>检查的缺陷</translation>
    </message>
    <message>
        <source>Audit</source>
        <translation>审查结果</translation>
    </message>
    <message>
        <source>Detail</source>
        <translation>详情</translation>
    </message>
    <message>
        <source>Matching curve of ({}, {})</source>
        <translation>({}, {}) 的匹配曲线</translation>
    </message>
    <message>
        <source>disparity, px</source>
        <translation>视差（像素）</translation>
    </message>
    <message>
        <source>score</source>
        <translation>得分</translation>
    </message>
    <message>
        <source>ground truth</source>
        <translation>真值</translation>
    </message>
    <message>
        <source>Largest error, by input</source>
        <translation>各输入值的最大误差</translation>
    </message>
    <message>
        <source>x + bias</source>
        <translation>x + 偏置</translation>
    </message>
    <message>
        <source>tolerance</source>
        <translation>容差</translation>
    </message>
    <message>
        <source>Along row {}</source>
        <translation>沿第 {} 行</translation>
    </message>
    <message>
        <source>column</source>
        <translation>列</translation>
    </message>
    <message>
        <source>peak compute: {}</source>
        <translation>峰值算力：{}</translation>
    </message>
    <message>
        <source>memory bandwidth: {}</source>
        <translation>内存带宽：{}</translation>
    </message>
    <message>
        <source>arithmetic intensity, FLOP/byte</source>
        <translation>计算强度（FLOP/字节）</translation>
    </message>
    <message>
        <source>Roofline of {}</source>
        <translation>{} 的屋顶线</translation>
    </message>
    <message>
        <source>, measured</source>
        <translation>，实测</translation>
    </message>
    <message>
        <source>, for the textbook algorithm</source>
        <translation>，按教科书算法计</translation>
    </message>
    <message>
        <source>baseline</source>
        <translation>基线</translation>
    </message>
    <message>
        <source>{} at {:.3g} FLOP/byte</source>
        <translation>{}，每字节 {:.3g} FLOP</translation>
    </message>
    <message>
        <source>Distribution of {}&apos;s samples</source>
        <translation>{} 的样本分布</translation>
    </message>
    <message>
        <source>{}: {} from {} to {}</source>
        <translation>{}：{} 个，介于 {} 与 {} 之间</translation>
    </message>
    <message>
        <source>samples</source>
        <translation>样本数</translation>
    </message>
    <message>
        <source>Samples in the order taken</source>
        <translation>按采集顺序排列的样本</translation>
    </message>
    <message>
        <source>the GPU wins →</source>
        <translation>GPU 占优 →</translation>
    </message>
    <message>
        <source>with transfers →</source>
        <translation>计入传输 →</translation>
    </message>
    <message>
        <source>The GPU differs: {}, then {}.</source>
        <translation>GPU 不同：先是 {}，后是 {}。</translation>
    </message>
    <message>
        <source>The number of GPUs differs: {}, then {}. Times are summed over them.</source>
        <translation>GPU 数量不同：先是 {}，后是 {}。时间是各 GPU 之和。</translation>
    </message>
    <message>
        <source>The traces are in different formats, and profilers differ in their overhead.</source>
        <translation>两份跟踪的格式不同，而各分析器的开销并不相同。</translation>
    </message>
    <message>
        <source>Only one trace has operators or ranges, so only kernels are compared.</source>
        <translation>只有一份跟踪含有算子或区间，因此只比较内核。</translation>
    </message>
    <message>
        <source>Only one trace marks its steps, so both are compared whole.</source>
        <translation>只有一份跟踪标记了步，因此两者按整体比较。</translation>
    </message>
    <message>
        <source>The new trace launches a typical kernel {:.3g} times as often. If that is because it covers a different number of steps, give the steps of each.</source>
        <translation>新跟踪中典型内核的启动次数是原来的 {:.3g} 倍。如果这是因为步数不同，请给出各自的步数。</translation>
    </message>
    <message>
        <source>The traces have no kernel in common.</source>
        <translation>两份跟踪没有共同的内核。</translation>
    </message>
    <message>
        <source>Self difference</source>
        <translation>自身差值</translation>
    </message>
    <message>
        <source>Difference</source>
        <translation>差值</translation>
    </message>
    <message>
        <source>The new GPU time minus the old.</source>
        <translation>新的 GPU 时间减去旧的。</translation>
    </message>
    <message>
        <source>{:+.0f} points</source>
        <translation>{:+.0f} 个百分点</translation>
    </message>
    <message>
        <source>Baseline</source>
        <translation>基线</translation>
    </message>
    <message>
        <source>Counter</source>
        <translation>计数器</translation>
    </message>
    <message>
        <source>Change</source>
        <translation>变化</translation>
    </message>
    <message>
        <source>From the baseline to this run.</source>
        <translation>从基线到本次运行。</translation>
    </message>
    <message>
        <source>GPU time profiled</source>
        <translation>已剖析的 GPU 时间</translation>
    </message>
    <message>
        <source>The call has more kernels than are profiled, and the figures leave out the rest.</source>
        <translation>这次调用的核函数多于已剖析的数量，其余的未计入这些数据。</translation>
    </message>
    <message>
        <source>DRAM bytes over minimum traffic</source>
        <translation>DRAM 字节数与最小流量之比</translation>
    </message>
    <message>
        <source>The op must read each input and write each output once. Stores that stay in L2 can bring this under 1.</source>
        <translation>算子必须把每个输入读一次，每个输出写一次。留在 L2 中的写入可使该值小于 1。</translation>
    </message>
    <message>
        <source>Occupancy limited by</source>
        <translation>占用率受限于</translation>
    </message>
    <message>
        <source>Commonest stall</source>
        <translation>最常见的停顿</translation>
    </message>
    <message>
        <source>Kernel</source>
        <translation>核函数</translation>
    </message>
    <message>
        <source>Hot line</source>
        <translation>热点行</translation>
    </message>
    <message>
        <source>Samples</source>
        <translation>采样</translation>
    </message>
    <message>
        <source>Excess traffic</source>
        <translation>多余流量</translation>
    </message>
    <message>
        <source>Source</source>
        <translation>源代码</translation>
    </message>
    <message>
        <source>Offset</source>
        <translation>偏移</translation>
    </message>
    <message>
        <source>Executed</source>
        <translation>执行次数</translation>
    </message>
    <message>
        <source>Active threads</source>
        <translation>活跃线程</translation>
    </message>
    <message>
        <source>Gone since the baseline: {}.</source>
        <translation>自基线以来已消失：{}。</translation>
    </message>
    <message>
        <source>New since the baseline: {}.</source>
        <translation>自基线以来新出现：{}。</translation>
    </message>
    <message>
        <source>{:.1f}× wavefronts</source>
        <translation>{:.1f}× 波前</translation>
    </message>
    <message>
        <source>{:.1f}× sectors</source>
        <translation>{:.1f}× 扇区</translation>
    </message>
    <message>
        <source>Compute</source>
        <translation>计算</translation>
    </message>
    <message>
        <source>Memory</source>
        <translation>内存</translation>
    </message>
    <message>
        <source>Throughput and occupancy</source>
        <translation>吞吐率与占用率</translation>
    </message>
    <message>
        <source>Stall reasons</source>
        <translation>停顿原因</translation>
    </message>
    <message>
        <source>Old</source>
        <translation>旧</translation>
    </message>
    <message>
        <source>New</source>
        <translation>新</translation>
    </message>
    <message>
        <source>Calls</source>
        <translation>调用次数</translation>
    </message>
    <message>
        <source>Mean</source>
        <translation>平均</translation>
    </message>
    <message>
        <source>The GPU time, divided by the calls.</source>
        <translation>GPU 时间除以调用次数。</translation>
    </message>
    <message>
        <source>Total difference</source>
        <translation>总计差值</translation>
    </message>
    <message>
        <source>This includes the operators that it called.</source>
        <translation>包含它所调用的算子。</translation>
    </message>
    <message>
        <source>Name</source>
        <translation>名称</translation>
    </message>
    <message>
        <source>Kind</source>
        <translation>类型</translation>
    </message>
    <message>
        <source>Self</source>
        <translation>自身</translation>
    </message>
    <message>
        <source>The GPU time of the kernels, copies and fills that it launched itself.</source>
        <translation>它自己启动的内核、拷贝和填充的 GPU 时间。</translation>
    </message>
    <message>
        <source>Self share</source>
        <translation>自身占比</translation>
    </message>
    <message>
        <source>The self time as a share of all GPU work in the span.</source>
        <translation>自身时间占该时段全部 GPU 工作的比例。</translation>
    </message>
    <message>
        <source>Total</source>
        <translation>总计</translation>
    </message>
    <message>
        <source>Total share</source>
        <translation>总计占比</translation>
    </message>
    <message>
        <source>The total as a share of all GPU work in the span.</source>
        <translation>总计时间占该时段全部 GPU 工作的比例。</translation>
    </message>
    <message>
        <source>The calls that launched GPU work.</source>
        <translation>启动了 GPU 工作的调用。</translation>
    </message>
    <message>
        <source>The kernels, copies and fills in the total.</source>
        <translation>总计中的内核、拷贝和填充。</translation>
    </message>
    <message>
        <source>GPU time per step went from {} to {}: {}.</source>
        <translation>每步 GPU 时间从 {} 变为 {}：{}。</translation>
    </message>
    <message>
        <source>GPU time went from {} to {}: {}.</source>
        <translation>GPU 时间从 {} 变为 {}：{}。</translation>
    </message>
    <message>
        <source>Calls and times are per step; the old trace has {}, and the new one {}.</source>
        <translation>调用次数和时间按每步计；旧跟踪有 {} 步，新跟踪有 {} 步。</translation>
    </message>
    <message>
        <source>Calls and times are for each whole trace.</source>
        <translation>调用次数和时间按整份跟踪计。</translation>
    </message>
    <message>
        <source>Two traces cannot show how much of a difference is noise.</source>
        <translation>仅凭两份跟踪无法判断差值中有多少是噪声。</translation>
    </message>
    <message>
        <source>shared memory</source>
        <translation>共享内存</translation>
    </message>
    <message>
        <source>bank conflicts</source>
        <translation>存储体冲突</translation>
    </message>
    <message>
        <source>{}-way bank conflicts</source>
        <translation>{} 路存储体冲突</translation>
    </message>
    <message>
        <source>{} of shared memory&apos;s wavefronts are excess, and L1 is at {} of its peak.</source>
        <translation>共享内存的波前有 {} 是多余的，L1 达到峰值的 {}。</translation>
    </message>
    <message>
        <source>Pad each row of the array by one element, or swizzle its index, so that a warp&apos;s lanes reach different banks.</source>
        <translation>给数组的每一行填充一个元素，或对索引做重排，使线程束的各通道访问不同的存储体。</translation>
    </message>
    <message>
        <source>global memory</source>
        <translation>全局内存</translation>
    </message>
    <message>
        <source>uncoalesced accesses</source>
        <translation>未合并的访问</translation>
    </message>
    <message>
        <source>The line touches {} the sectors that it needs, and {} of the kernel&apos;s sectors are excess.</source>
        <translation>这一行访问的扇区是所需的 {}，整个核函数有 {} 的扇区是多余的。</translation>
    </message>
    <message>
        <source>Let adjacent lanes access adjacent addresses: swap the indices, split an array of structures, or transpose through shared memory.</source>
        <translation>让相邻通道访问相邻地址：交换索引，拆开结构体数组，或经共享内存转置。</translation>
    </message>
    <message>
        <source>latency</source>
        <translation>延迟</translation>
    </message>
    <message>
        <source>an occupancy of {}, limited by {},</source>
        <translation>占用率为 {}，受限于{}</translation>
    </message>
    <message>
        <source>A block has {} threads and {} of shared memory, and a thread has {} registers.</source>
        <translation>一个线程块有 {} 个线程和 {} 共享内存，每个线程有 {} 个寄存器。</translation>
    </message>
    <message>
        <source>Use 128 or 256 threads a block.</source>
        <translation>每个线程块使用 128 或 256 个线程。</translation>
    </message>
    <message>
        <source>Unroll less, keep fewer values live, or cap the registers with __launch_bounds__.</source>
        <translation>减少展开，减少同时存活的值，或用 __launch_bounds__ 限制寄存器数。</translation>
    </message>
    <message>
        <source>Ask for less shared memory, or let more threads share it.</source>
        <translation>少申请共享内存，或让更多线程共用它。</translation>
    </message>
    <message>
        <source>the size of the grid</source>
        <translation>网格的大小</translation>
    </message>
    <message>
        <source>one block for {} SMs</source>
        <translation>只有一个线程块，而有 {} 个 SM</translation>
    </message>
    <message>
        <source>{} blocks for {} SMs</source>
        <translation>{} 个线程块，而有 {} 个 SM</translation>
    </message>
    <message>
        <source>With {} threads a block, the grid fills {:.2g}% of the GPU&apos;s warp slots.</source>
        <translation>每个线程块有 {} 个线程，网格只占 GPU 线程束槽位的 {:.2g}%。</translation>
    </message>
    <message>
        <source>Launch more blocks: give each thread less work, or put another axis into the grid.</source>
        <translation>启动更多线程块：减少每个线程的工作，或把另一个轴放进网格。</translation>
    </message>
    <message>
        <source>local memory</source>
        <translation>局部内存</translation>
    </message>
    <message>
        <source>register spills or a local array</source>
        <translation>寄存器溢出或局部数组</translation>
    </message>
    <message>
        <source>{} move to and from local memory, at {} registers a thread.</source>
        <translation>局部内存的读写量为 {}，每个线程有 {} 个寄存器。</translation>
    </message>
    <message>
        <source>{} instructions load or store local memory, at {} registers a thread.</source>
        <translation>{} 条指令读写局部内存，每个线程有 {} 个寄存器。</translation>
    </message>
    <message>
        <source>Index a thread&apos;s arrays only with constants, by unrolling their loops; keep fewer values live; or relax __launch_bounds__.</source>
        <translation>展开循环，使线程的数组只用常量索引；减少同时存活的值；或放宽 __launch_bounds__。</translation>
    </message>
    <message>
        <source>divergence</source>
        <translation>分支发散</translation>
    </message>
    <message>
        <source>{} of 32 lanes active</source>
        <translation>32 个通道中只有 {} 个活跃</translation>
    </message>
    <message>
        <source>Over the whole kernel, {} of the lanes of its instructions are idle.</source>
        <translation>就整个核函数而言，其指令有 {} 的通道是空闲的。</translation>
    </message>
    <message>
        <source>A block has only {} threads: make that a multiple of 32.</source>
        <translation>一个线程块只有 {} 个线程：请改为 32 的倍数。</translation>
    </message>
    <message>
        <source>Give a warp&apos;s lanes the same branches and trip counts: group like work, or let the whole warp share each item.</source>
        <translation>让同一线程束的各通道走相同的分支和循环次数：把相似的工作放在一起，或让整个线程束共同处理一项。</translation>
    </message>
    <message>
        <source>double precision</source>
        <translation>双精度</translation>
    </message>
    <message>
        <source>FP64 instructions</source>
        <translation>FP64 指令</translation>
    </message>
    <message>
        <source>Warps execute {} FP64 instructions and conversions, and the FP64 pipeline is at {} of its peak.</source>
        <translation>线程束共执行了 {} 条 FP64 指令和类型转换，FP64 流水线达到峰值的 {}。</translation>
    </message>
    <message>
        <source>Its SASS has {} FP64 instructions and conversions.</source>
        <translation>它的 SASS 中有 {} 条 FP64 指令和类型转换。</translation>
    </message>
    <message>
        <source>If float is enough, write literals as 0.5f, and call expf and sqrtf on floats.</source>
        <translation>如果 float 够用，请把字面量写成 0.5f，并对 float 调用 expf 和 sqrtf。</translation>
    </message>
    <message>
        <source>atomics</source>
        <translation>原子操作</translation>
    </message>
    <message>
        <source>serialised updates</source>
        <translation>更新被串行化</translation>
    </message>
    <message>
        <source>Threads execute {} atomic instructions.</source>
        <translation>线程共执行了 {} 条原子指令。</translation>
    </message>
    <message>
        <source>Sum in registers first, then across the warp or the block, so that few atomics reach one address.</source>
        <translation>先在寄存器中求和，再在线程束或线程块内求和，使到达同一地址的原子操作变少。</translation>
    </message>
    <message>
        <source>launch overhead</source>
        <translation>启动开销</translation>
    </message>
    <message>
        <source>a kernel of only {}</source>
        <translation>核函数只运行 {}</translation>
    </message>
    <message>
        <source>Most of that is the fixed cost of any launch.</source>
        <translation>其中大部分是任何一次启动都有的固定开销。</translation>
    </message>
    <message>
        <source>Give the launch more work: batch calls, or fuse it with the kernel before or after it.</source>
        <translation>让这次启动做更多工作：合并多次调用，或与前后的核函数融合。</translation>
    </message>
    <message>
        <source>{} launches in one call</source>
        <translation>一次调用中启动 {} 次</translation>
    </message>
    <message>
        <source>On average, each runs for only {}.</source>
        <translation>平均每次只运行 {}。</translation>
    </message>
    <message>
        <source>Put the loop into one kernel&apos;s grid, fuse the kernels, or replay them as a CUDA graph.</source>
        <translation>把循环放进一个核函数的网格，融合这些核函数，或用 CUDA 图重放。</translation>
    </message>
    <message>
        <source>synchronisation</source>
        <translation>同步</translation>
    </message>
    <message>
        <source>warps wait at the barrier</source>
        <translation>线程束在屏障处等待</translation>
    </message>
    <message>
        <source>{} of all samples are of warps that wait at a barrier.</source>
        <translation>全部采样中有 {} 是在屏障处等待的线程束。</translation>
    </message>
    <message>
        <source>Even out the warps&apos; work before it, synchronise less often, or use smaller blocks.</source>
        <translation>让各线程束在它之前的工作量更均匀，减少同步次数，或使用更小的线程块。</translation>
    </message>
    <message>
        <source>load imbalance</source>
        <translation>负载不均衡</translation>
    </message>
    <message>
        <source>a few blocks that outlast the rest</source>
        <translation>少数线程块比其余的运行得久</translation>
    </message>
    <message>
        <source>The average SM is busy for {} as long as the busiest.</source>
        <translation>SM 的平均忙碌时间是最忙的 SM 的 {}。</translation>
    </message>
    <message>
        <source>Split the longest blocks&apos; work, or start those blocks first.</source>
        <translation>拆分最长的线程块的工作，或让它们先启动。</translation>
    </message>
    <message>
        <source>DRAM bandwidth</source>
        <translation>DRAM 带宽</translation>
    </message>
    <message>
        <source>{} the op&apos;s minimum traffic</source>
        <translation>流量是算子最小流量的 {}</translation>
    </message>
    <message>
        <source>The call moves {}, with DRAM at {} of its peak.</source>
        <translation>这次调用搬运了 {}，DRAM 达到峰值的 {}。</translation>
    </message>
    <message>
        <source>Fuse the passes over the data, or tile them so that what is read again is still in L2.</source>
        <translation>融合对数据的多遍处理，或分块，使再次读取的数据仍在 L2 中。</translation>
    </message>
    <message>
        <source>{} of its peak</source>
        <translation>达到峰值的 {}</translation>
    </message>
    <message>
        <source>It moves {}, which is no more than the op&apos;s minimum traffic.</source>
        <translation>它搬运了 {}，不超过该算子的最小流量。</translation>
    </message>
    <message>
        <source>It moves {}, which is {} the op&apos;s minimum traffic.</source>
        <translation>它搬运了 {}，是该算子最小流量的 {}。</translation>
    </message>
    <message>
        <source>No other flaw costs much.</source>
        <translation>没有其他代价较大的缺陷。</translation>
    </message>
    <message>
        <source>The FP64 pipeline is at {} of its peak.</source>
        <translation>FP64 流水线达到峰值的 {}。</translation>
    </message>
    <message>
        <source>Only moving fewer bytes helps: use a narrower dtype, or fuse it with a neighbouring op.</source>
        <translation>只有减少搬运的字节数才有用：使用更窄的数据类型，或与相邻算子融合。</translation>
    </message>
    <message>
        <source>Accesses of 16 bytes, if it has narrower ones, may gain a little. Beyond that, only moving fewer bytes helps.</source>
        <translation>如果它的访问较窄，改用 16 字节访问或许还能快一点。除此之外，只有减少搬运的字节数才有用。</translation>
    </message>
    <message>
        <source>compute throughput</source>
        <translation>计算吞吐率</translation>
    </message>
    <message>
        <source>DRAM is at {} of its peak.</source>
        <translation>DRAM 达到峰值的 {}。</translation>
    </message>
    <message>
        <source>Execute fewer instructions: hoist index arithmetic out of loops, avoid 64-bit division, or give a thread several elements.</source>
        <translation>减少指令数：把索引计算移出循环，避免 64 位除法，或让每个线程处理多个元素。</translation>
    </message>
    <message>
        <source>L2 bandwidth</source>
        <translation>L2 带宽</translation>
    </message>
    <message>
        <source>Reuse data within a block, through shared memory or registers.</source>
        <translation>通过共享内存或寄存器在线程块内复用数据。</translation>
    </message>
    <message>
        <source>L1 and shared memory bandwidth</source>
        <translation>L1 与共享内存带宽</translation>
    </message>
    <message>
        <source>Reuse each loaded value in registers, by giving a thread several outputs, and load 16 bytes at a time.</source>
        <translation>让每个线程计算多个输出，在寄存器中复用加载的值，并且每次加载 16 字节。</translation>
    </message>
    <message>
        <source>no unit near its peak</source>
        <translation>没有单元接近峰值</translation>
    </message>
    <message>
        <source>{} stalls</source>
        <translation>{} 停顿</translation>
    </message>
    <message>
        <source>The busiest unit is at {} of its peak.</source>
        <translation>最忙的单元达到峰值的 {}。</translation>
    </message>
    <message>
        <source>Keep more loads in flight: use 16-byte loads, and issue several before the first is used.</source>
        <translation>让更多加载同时进行：使用 16 字节加载，并在用到第一个结果之前发出多个。</translation>
    </message>
    <message>
        <source>Give each thread independent work, so that one result&apos;s latency hides behind another&apos;s.</source>
        <translation>给每个线程安排相互独立的工作，让一个结果的延迟被另一个掩盖。</translation>
    </message>
    <message>
        <source>{} in {}</source>
        <translation>{}，在 {} 中</translation>
    </message>
    <message>
        <source>{} at {}</source>
        <translation>{}，位于 {}</translation>
    </message>
    <message>
        <source>{}, with {:.0f}% of samples at {}</source>
        <translation>{}，{:.0f}% 的采样位于 {}</translation>
    </message>
    <message>
        <source>{} at {}, {:.0f}% of samples</source>
        <translation>{}，位于 {}，占采样的 {:.0f}%</translation>
    </message>
    <message>
        <source>Bound by {}: {}.</source>
        <translation>瓶颈在于{}：{}。</translation>
    </message>
    <message>
        <source>The report has no source counters, so bank conflicts, uncoalesced accesses, divergence and atomics could not be checked.</source>
        <translation>报告中没有源代码级计数器，因此无法检查存储体冲突、未合并的访问、分支发散和原子操作。</translation>
    </message>
    <message>
        <source>Profile it again with --set full.</source>
        <translation>请用 --set full 重新剖析。</translation>
    </message>
    <message>
        <source>Possible cause, not measured: {}.</source>
        <translation>可能的原因（未实测）：{}。</translation>
    </message>
    <message>
        <source>Up to {:.0f}% of the time is at stake.</source>
        <translation>最多可节省 {:.0f}% 的时间。</translation>
    </message>
    <message>
        <source>Little time at stake: {}.</source>
        <translation>可节省的时间很少：{}。</translation>
    </message>
    <message>
        <source>Something else bounds the call, so mending this alone saves at most {:.0f}%.</source>
        <translation>这次调用的瓶颈在别处，只修复这一项最多节省 {:.0f}%。</translation>
    </message>
    <message>
        <source>low occupancy</source>
        <translation>占用率低</translation>
    </message>
    <message>
        <source>a small grid</source>
        <translation>网格过小</translation>
    </message>
    <message>
        <source>register spills</source>
        <translation>寄存器溢出</translation>
    </message>
    <message>
        <source>excess DRAM traffic</source>
        <translation>多余的 DRAM 流量</translation>
    </message>
    <message>
        <source>the SM&apos;s warp slots</source>
        <translation>SM 的线程束槽位</translation>
    </message>
    <message>
        <source>registers</source>
        <translation>寄存器</translation>
    </message>
    <message>
        <source>the number of blocks on an SM</source>
        <translation>每个 SM 的线程块数</translation>
    </message>
    <message>
        <source>The warp waits at a barrier for the rest of its block.</source>
        <translation>线程束在屏障处等待线程块中的其他线程束。</translation>
    </message>
    <message>
        <source>The warp waits for a branch&apos;s target.</source>
        <translation>线程束在等待分支目标。</translation>
    </message>
    <message>
        <source>The dispatcher holds back the warp&apos;s instruction.</source>
        <translation>分派器暂缓了该线程束的指令。</translation>
    </message>
    <message>
        <source>The warp has exited, and waits for its stores and atomics.</source>
        <translation>线程束已退出，正在等待其写入和原子操作完成。</translation>
    </message>
    <message>
        <source>The warp waits for its warpgroup&apos;s matrix instructions.</source>
        <translation>线程束在等待其线程束组的矩阵指令。</translation>
    </message>
    <message>
        <source>The warp waits for a miss in the constant cache.</source>
        <translation>线程束在等待常量缓存未命中的数据。</translation>
    </message>
    <message>
        <source>The queue of global and local memory instructions is full.</source>
        <translation>全局和局部内存指令的队列已满。</translation>
    </message>
    <message>
        <source>The warp waits for a load from global or local memory.</source>
        <translation>线程束在等待从全局或局部内存加载。</translation>
    </message>
    <message>
        <source>The instruction&apos;s pipeline is busy.</source>
        <translation>该指令的流水线正忙。</translation>
    </message>
    <message>
        <source>The warp waits at a memory fence.</source>
        <translation>线程束在内存栅栏处等待。</translation>
    </message>
    <message>
        <source>The queue of shared memory, conversion and special function instructions is full.</source>
        <translation>共享内存、类型转换和特殊函数指令的队列已满。</translation>
    </message>
    <message>
        <source>The warp waits for an instruction to be fetched.</source>
        <translation>线程束在等待取指。</translation>
    </message>
    <message>
        <source>The warp is ready, but another one issues.</source>
        <translation>线程束已就绪，但发射的是另一个。</translation>
    </message>
    <message>
        <source>The warp issues an instruction.</source>
        <translation>线程束正在发射指令。</translation>
    </message>
    <message>
        <source>The warp waits for shared memory, a shuffle or a special function.</source>
        <translation>线程束在等待共享内存、洗牌指令或特殊函数。</translation>
    </message>
    <message>
        <source>The warp sleeps or has yielded.</source>
        <translation>线程束正在休眠或已让出。</translation>
    </message>
    <message>
        <source>The texture queue, which FP64 shares on some GPUs, is full.</source>
        <translation>纹理队列已满；在某些 GPU 上 FP64 也使用它。</translation>
    </message>
    <message>
        <source>The warp waits for the fixed latency of its last instruction.</source>
        <translation>线程束在等待上一条指令的固定延迟。</translation>
    </message>
    <message>
        <source>Its longest kernel has {:.0f}% theoretical occupancy, and fills {:.2g} waves.</source>
        <translation>其耗时最长的内核理论占用率为 {:.0f}%，共 {:.2g} 个波次。</translation>
    </message>
    <message>
        <source>the reference</source>
        <translation>参考实现</translation>
    </message>
    <message>
        <source>perhaps {} than {} (too few samples)</source>
        <translation>可能比 {1} {0}（样本太少）</translation>
    </message>
    <message>
        <source>within noise of {}</source>
        <translation>与 {} 的差异在噪声范围内</translation>
    </message>
    <message>
        <source>{} than {}</source>
        <translation>比 {1} {0}</translation>
    </message>
    <message>
        <source>{} (with launch overhead on both sides)</source>
        <translation>{}（双方均含启动开销）</translation>
    </message>
    <message>
        <source>the fastest of {}, {}</source>
        <translation>在 {} 个中最快，{}</translation>
    </message>
    <message>
        <source>the fastest of {}, {} and {}</source>
        <translation>在 {} 个中最快，{}，{}</translation>
    </message>
    <message>
        <source>Bound by memory bandwidth: it moves its minimum traffic at {}, {}% of a copy&apos;s rate.</source>
        <translation>受内存带宽限制：其最小访存量的传输速率为 {}，是复制速率的 {}%。</translation>
    </message>
    <message>
        <source>Bound by the launch itself: an empty kernel takes {}.</source>
        <translation>受启动本身限制：空内核耗时 {}。</translation>
    </message>
    <message>
        <source>{}, which is the fastest of {}</source>
        <translation>{}（后者在 {} 个中最快）</translation>
    </message>
    <message>
        <source>{}, which is the fastest of {}, and {}</source>
        <translation>{}（后者在 {} 个中最快），{}</translation>
    </message>
    <message>
        <source>It moves its minimum traffic at {}, {}% of a copy&apos;s rate.</source>
        <translation>其最小访存量的传输速率为 {}，是复制速率的 {}%。</translation>
    </message>
    <message>
        <source>no final verdict</source>
        <translation>尚无最终结论</translation>
    </message>
    <message>
        <source>on another problem: {}</source>
        <translation>问题不同：{}</translation>
    </message>
</context>
<context>
    <name>ks::ui::AnswerHeader</name>
    <message>
        <source>⚠ against the baseline, %1</source>
        <translation>⚠ 与基线相比，%1</translation>
    </message>
    <message>
        <source>Out of date: %1</source>
        <translation>已过时：%1</translation>
    </message>
</context>
<context>
    <name>ks::ui::AttentionView</name>
    <message>
        <source>Output as disparity</source>
        <translation>输出：视差</translation>
    </message>
    <message>
        <source>Output as warped colour</source>
        <translation>输出：重投影颜色</translation>
    </message>
    <message>
        <source>Quantity</source>
        <translation>显示的量</translation>
    </message>
    <message>
        <source>Attention received</source>
        <translation>收到的注意力</translation>
    </message>
    <message>
        <source>Left: click a pixel</source>
        <translation>左图：点击一个像素</translation>
    </message>
    <message>
        <source>Left: click a pixel; hatched ones are occluded</source>
        <translation>左图：点击一个像素；斜线处被遮挡</translation>
    </message>
    <message>
        <source>Right: ○ where it looks, ◇ its true match</source>
        <translation>右图：○ 关注位置，◇ 真实匹配点</translation>
    </message>
    <message>
        <source>Right: where it looks, by weight</source>
        <translation>右图：关注位置，大小表示权重</translation>
    </message>
    <message>
        <source>Kernel: %1</source>
        <translation>内核：%1</translation>
    </message>
    <message>
        <source>Reference</source>
        <translation>参考实现</translation>
    </message>
    <message>
        <source>px</source>
        <translation>像素</translation>
    </message>
    <message>
        <source>Difference</source>
        <translation>差异</translation>
    </message>
    <message>
        <source>x %1 (%2%)</source>
        <translation>x %1（%2%）</translation>
    </message>
    <message>
        <source>Pixel (%1, %2) looks at %3 on level %4.</source>
        <translation>像素 (%1, %2) 在第 %4 层关注 %3。</translation>
    </message>
    <message>
        <source>Disparity at (%1, %2): reference %3, kernel %4</source>
        <translation>(%1, %2) 处的视差：参考实现 %3，内核 %4</translation>
    </message>
    <message>
        <source>, ground truth unknown</source>
        <translation>，真值未知</translation>
    </message>
    <message>
        <source>, ground truth %1</source>
        <translation>，真值 %1</translation>
    </message>
    <message>
        <source>Hatch occlusions</source>
        <translation>标出遮挡</translation>
    </message>
    <message>
        <source>level</source>
        <translation>层级</translation>
    </message>
</context>
<context>
    <name>ks::ui::CapturedAttentionView</name>
    <message>
        <source>Norm at query %1: reference %2, kernel %3</source>
        <translation>查询 %1 的范数：参考实现 %2，内核 %3</translation>
    </message>
    <message>
        <source>Norm of the value, and the query&apos;s samples by weight</source>
        <translation>值的范数，以及该查询的采样点和权重</translation>
    </message>
    <message>
        <source>Attention received</source>
        <translation>收到的注意力</translation>
    </message>
    <message>
        <source>Reference: norm, by query</source>
        <translation>参考实现：各查询的范数</translation>
    </message>
    <message>
        <source>Kernel: %1</source>
        <translation>内核：%1</translation>
    </message>
    <message>
        <source>Difference</source>
        <translation>差异</translation>
    </message>
    <message>
        <source>(%1, %2) %3%</source>
        <translation>(%1, %2) %3%</translation>
    </message>
    <message>
        <source>Query %1 samples %2. Click another.</source>
        <translation>查询 %1 在 %2 采样。可点击其他查询。</translation>
    </message>
    <message>
        <source>head</source>
        <translation>注意力头</translation>
    </message>
    <message>
        <source>level</source>
        <translation>层级</translation>
    </message>
</context>
<context>
    <name>ks::ui::CaseList</name>
    <message>
        <source>Cases</source>
        <translation>用例</translation>
    </message>
</context>
<context>
    <name>ks::ui::CaseMenu</name>
    <message>
        <source>&amp;Case</source>
        <translation>用例(&amp;C)</translation>
    </message>
    <message>
        <source>Go to its &amp;error</source>
        <translation>转到它的错误(&amp;E)</translation>
    </message>
    <message>
        <source>Show it in the &amp;trace</source>
        <translation>在跟踪中显示(&amp;T)</translation>
    </message>
    <message>
        <source>&amp;Copy as command</source>
        <translation>复制为命令(&amp;C)</translation>
    </message>
    <message>
        <source>Copy its answer and &amp;log</source>
        <translation>复制结论和日志(&amp;L)</translation>
    </message>
    <message>
        <source>Use as the &amp;base of the speed-up</source>
        <translation>用作加速比的基准(&amp;B)</translation>
    </message>
    <message>
        <source>&amp;Slowest case</source>
        <translation>最慢的用例(&amp;S)</translation>
    </message>
    <message>
        <source>Next &amp;failure</source>
        <translation>下一个失败用例(&amp;F)</translation>
    </message>
    <message>
        <source>Show s&amp;kipped cases</source>
        <translation>显示已跳过的用例(&amp;K)</translation>
    </message>
    <message>
        <source>&amp;Next case</source>
        <translation>下一个用例(&amp;N)</translation>
    </message>
    <message>
        <source>&amp;Previous case</source>
        <translation>上一个用例(&amp;P)</translation>
    </message>
    <message>
        <source>Copied: %1</source>
        <translation>已复制：%1</translation>
    </message>
</context>
<context>
    <name>ks::ui::CaseTable</name>
    <message>
        <source>is the baseline</source>
        <translation>即为基线</translation>
    </message>
    <message>
        <source>is the base</source>
        <translation>即基准</translation>
    </message>
</context>
<context>
    <name>ks::ui::ChangesDialog</name>
    <message>
        <source>What to show</source>
        <translation>显示内容</translation>
    </message>
    <message>
        <source>Changes since the step before</source>
        <translation>相对上一步的改动</translation>
    </message>
    <message>
        <source>Changes since the baseline</source>
        <translation>相对基线的改动</translation>
    </message>
    <message>
        <source>The whole source</source>
        <translation>完整源代码</translation>
    </message>
    <message>
        <source>No step of this kernel is the baseline, so this is the whole source.</source>
        <translation>基线不是此内核的某一步，因此显示完整源代码。</translation>
    </message>
    <message>
        <source>This is the first step, so this is the whole source.</source>
        <translation>这是第一步，因此显示完整源代码。</translation>
    </message>
    <message>
        <source>The source is the same.</source>
        <translation>源代码相同。</translation>
    </message>
    <message>
        <source>There is nothing to show: %1.</source>
        <translation>没有可显示的内容：%1。</translation>
    </message>
    <message>
        <source>The source, or its diff</source>
        <translation>源代码或其差异</translation>
    </message>
</context>
<context>
    <name>ks::ui::Chart</name>
    <message>
        <source>&amp;Save this chart as PNG or SVG…</source>
        <translation>将此图表保存为 PNG 或 SVG(&amp;S)…</translation>
    </message>
</context>
<context>
    <name>ks::ui::ChoiceDialog</name>
    <message>
        <source>How should this be read?</source>
        <translation>应当如何读取？</translation>
    </message>
    <message>
        <source>Reading…</source>
        <translation>正在读取…</translation>
    </message>
    <message>
        <source>Ground truth</source>
        <translation>真值</translation>
    </message>
    <message>
        <source>px</source>
        <translation>像素</translation>
    </message>
    <message>
        <source>Left</source>
        <translation>左图</translation>
    </message>
</context>
<context>
    <name>ks::ui::CloudColours</name>
    <message>
        <source>What the cloud is coloured by</source>
        <translation>点云的着色依据</translation>
    </message>
    <message>
        <source>Colour by height</source>
        <translation>按高度着色</translation>
    </message>
    <message>
        <source>Colour by intensity</source>
        <translation>按强度着色</translation>
    </message>
    <message>
        <source>The file&apos;s colours</source>
        <translation>文件中的颜色</translation>
    </message>
    <message>
        <source>intensity</source>
        <translation>强度</translation>
    </message>
    <message>
        <source>height</source>
        <translation>高度</translation>
    </message>
</context>
<context>
    <name>ks::ui::CloudTools</name>
    <message>
        <source>&amp;Copy the picked point&apos;s coordinates</source>
        <translation>复制所选点的坐标(&amp;C)</translation>
    </message>
    <message>
        <source>Point size</source>
        <translation>点大小</translation>
    </message>
    <message>
        <source>Depth shading</source>
        <translation>深度着色</translation>
    </message>
    <message>
        <source>Axes and scale</source>
        <translation>坐标轴与比例尺</translation>
    </message>
    <message>
        <source>Fit the cloud</source>
        <translation>缩放至整个点云</translation>
    </message>
    <message>
        <source>Save the picture…</source>
        <translation>保存图片…</translation>
    </message>
    <message>
        <source>Standard views, and the up axis</source>
        <translation>标准视角和向上轴</translation>
    </message>
    <message>
        <source>&amp;Oblique</source>
        <translation>斜视(&amp;O)</translation>
    </message>
    <message>
        <source>From &amp;above</source>
        <translation>俯视(&amp;A)</translation>
    </message>
    <message>
        <source>From &amp;below</source>
        <translation>仰视(&amp;B)</translation>
    </message>
    <message>
        <source>Along &amp;%1</source>
        <translation>沿 &amp;%1 轴</translation>
    </message>
    <message>
        <source>Against %1</source>
        <translation>逆 %1 轴</translation>
    </message>
    <message>
        <source>&amp;Up axis</source>
        <translation>向上轴(&amp;U)</translation>
    </message>
    <message>
        <source>Click to pick, drag to turn, right-drag to pan, scroll to zoom</source>
        <translation>单击选点，拖动旋转，右键拖动平移，滚轮缩放</translation>
    </message>
</context>
<context>
    <name>ks::ui::CodeList</name>
    <message>
        <source>Your kernels</source>
        <translation>你的内核</translation>
    </message>
    <message>
        <source>&amp;Edit</source>
        <translation>编辑(&amp;E)</translation>
    </message>
    <message>
        <source>&amp;Close</source>
        <translation>关闭(&amp;C)</translation>
    </message>
    <message>
        <source>Your kernels, run on each save</source>
        <translation>你的内核（每次保存后运行）</translation>
    </message>
</context>
<context>
    <name>ks::ui::ComparisonDialog</name>
    <message>
        <source>By kernel</source>
        <translation>按内核</translation>
    </message>
    <message>
        <source>By operator</source>
        <translation>按算子</translation>
    </message>
    <message>
        <source>Comparison of two traces</source>
        <translation>比较两份跟踪</translation>
    </message>
    <message>
        <source>Old trace</source>
        <translation>旧跟踪</translation>
    </message>
    <message>
        <source>New trace</source>
        <translation>新跟踪</translation>
    </message>
    <message>
        <source>Steps</source>
        <translation>步数</translation>
    </message>
    <message>
        <source>Export…</source>
        <translation>导出…</translation>
    </message>
    <message>
        <source>Close</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>This trace&apos;s calls and times are divided by this number.</source>
        <translation>这份跟踪的调用次数和时间都除以此数。</translation>
    </message>
    <message>
        <source>Web page (*.html)</source>
        <translation>网页 (*.html)</translation>
    </message>
    <message>
        <source>PDF (*.pdf)</source>
        <translation>PDF (*.pdf)</translation>
    </message>
    <message>
        <source>Markdown (*.md)</source>
        <translation>Markdown (*.md)</translation>
    </message>
    <message>
        <source>JSON (*.json)</source>
        <translation>JSON (*.json)</translation>
    </message>
    <message>
        <source>Summary as CSV (*.csv)</source>
        <translation>CSV 摘要 (*.csv)</translation>
    </message>
</context>
<context>
    <name>ks::ui::CountersTab</name>
    <message>
        <source>Kernel</source>
        <translation>核函数</translation>
    </message>
    <message>
        <source>Diagnosis</source>
        <translation>诊断</translation>
    </message>
    <message>
        <source>These results have no counters.</source>
        <translation>这些结果没有计数器。</translation>
    </message>
    <message>
        <source>Only a row that was timed on a GPU can be profiled.</source>
        <translation>只有在 GPU 上计过时的行才能剖析。</translation>
    </message>
    <message>
        <source>Nsight Compute has not profiled this row yet.</source>
        <translation>Nsight Compute 尚未剖析这一行。</translation>
    </message>
    <message>
        <source>This row has not been profiled. Press Profile (Ctrl+P) to learn why it is not faster, and on which line.</source>
        <translation>这一行尚未剖析。按“剖析”（Ctrl+P）可了解它为何不能更快，以及问题在哪一行。</translation>
    </message>
    <message>
        <source>Show the line</source>
        <translation>显示该行</translation>
    </message>
    <message>
        <source>There were no hardware counters, so this shows only what needs none.</source>
        <translation>没有硬件计数器，因此这里只显示不需要它们的内容。</translation>
    </message>
    <message>
        <source>The whole call</source>
        <translation>整次调用</translation>
    </message>
    <message>
        <source>Nsight Compute is starting.</source>
        <translation>Nsight Compute 正在启动。</translation>
    </message>
    <message>
        <source>No ncu-ui could be started. Install Nsight Compute, and put it on PATH. The report is %1</source>
        <translation>无法启动 ncu-ui。请安装 Nsight Compute 并加入 PATH。报告位于 %1</translation>
    </message>
    <message>
        <source>Open in Nsight Compute</source>
        <translation>在 Nsight Compute 中打开</translation>
    </message>
    <message>
        <source>Counters</source>
        <translation>计数器</translation>
    </message>
</context>
<context>
    <name>ks::ui::DeviceBox</name>
    <message>
        <source>looking…</source>
        <translation>正在查找…</translation>
    </message>
    <message>
        <source>Remote…</source>
        <translation>远程…</translation>
    </message>
    <message>
        <source>remote %1, through %2</source>
        <translation>远程 %1，经由 %2</translation>
    </message>
    <message>
        <source>There is no GPU to choose: %1.</source>
        <translation>没有可选的 GPU：%1。</translation>
    </message>
    <message>
        <source>Use a remote GPU</source>
        <translation>使用远程 GPU</translation>
    </message>
    <message>
        <source>The remote command runs a program on the other machine without asking for a password. That machine needs a build of this version of KernelScope.</source>
        <translation>远程命令须无需输入密码即可在另一台机器上运行程序。那台机器上须有同一版本的 KernelScope。</translation>
    </message>
    <message>
        <source>ssh host, or srun --gpus=1</source>
        <translation>ssh host 或 srun --gpus=1</translation>
    </message>
    <message>
        <source>&amp;Remote command</source>
        <translation>远程命令(&amp;R)</translation>
    </message>
    <message>
        <source>&amp;Worker there</source>
        <translation>远端工作进程(&amp;W)</translation>
    </message>
    <message>
        <source>kernelscope-worker, at the same path or in PATH</source>
        <translation>kernelscope-worker，位于相同路径或 PATH 中</translation>
    </message>
    <message>
        <source>Connect</source>
        <translation>连接</translation>
    </message>
</context>
<context>
    <name>ks::ui::EvidenceTab</name>
    <message>
        <source>The command that replays the failure</source>
        <translation>重现该失败的命令</translation>
    </message>
    <message>
        <source>The worker printed:</source>
        <translation>工作进程的输出：</translation>
    </message>
    <message>
        <source>Imported times come with no audits.</source>
        <translation>导入的耗时没有审查记录。</translation>
    </message>
    <message>
        <source>The reference is not audited.</source>
        <translation>参考实现不接受审查。</translation>
    </message>
    <message>
        <source>It did not get as far as the audits.</source>
        <translation>尚未进行到审查阶段。</translation>
    </message>
    <message>
        <source>It fails on %1. To replay that:</source>
        <translation>它在 %1 上失败。重现命令：</translation>
    </message>
    <message>
        <source>Measurements</source>
        <translation>测量值</translation>
    </message>
    <message>
        <source>What one call runs on the GPU</source>
        <translation>一次调用在 GPU 上运行的内容</translation>
    </message>
    <message>
        <source>Audits</source>
        <translation>审查</translation>
    </message>
    <message>
        <source>What the worker printed</source>
        <translation>工作进程的输出</translation>
    </message>
</context>
<context>
    <name>ks::ui::Exports</name>
    <message>
        <source>Export r&amp;eport…</source>
        <translation>导出报告(&amp;E)…</translation>
    </message>
    <message>
        <source>Export comparison with the &amp;baseline…</source>
        <translation>导出与基线的比较(&amp;B)…</translation>
    </message>
    <message>
        <source>Save the p&amp;icture or charts…</source>
        <translation>保存图片或图表(&amp;I)…</translation>
    </message>
    <message>
        <source>Export trace &amp;as Chrome JSON…</source>
        <translation>将跟踪导出为 Chrome JSON(&amp;A)…</translation>
    </message>
    <message>
        <source>Report</source>
        <translation>报告</translation>
    </message>
    <message>
        <source>Export &amp;disparity as PFM…</source>
        <translation>将视差导出为 PFM(&amp;D)…</translation>
    </message>
    <message>
        <source>Export &amp;sampled points as PLY…</source>
        <translation>将采样点导出为 PLY(&amp;S)…</translation>
    </message>
    <message>
        <source>Web page (*.html)</source>
        <translation>网页 (*.html)</translation>
    </message>
    <message>
        <source>PDF (*.pdf)</source>
        <translation>PDF (*.pdf)</translation>
    </message>
    <message>
        <source>Markdown (*.md)</source>
        <translation>Markdown (*.md)</translation>
    </message>
    <message>
        <source>JSON (*.json)</source>
        <translation>JSON (*.json)</translation>
    </message>
    <message>
        <source>Summary as CSV (*.csv)</source>
        <translation>CSV 摘要 (*.csv)</translation>
    </message>
    <message>
        <source>Raw samples as CSV (*.csv)</source>
        <translation>CSV 原始样本 (*.csv)</translation>
    </message>
    <message>
        <source>Chrome JSON, for Perfetto (*.json)</source>
        <translation>Chrome JSON，供 Perfetto 使用 (*.json)</translation>
    </message>
</context>
<context>
    <name>ks::ui::FileMenu</name>
    <message>
        <source>&amp;File</source>
        <translation>文件(&amp;F)</translation>
    </message>
    <message>
        <source>&amp;Open files…</source>
        <translation>打开文件(&amp;O)…</translation>
    </message>
    <message>
        <source>A cloud, stereo images, tensors, a kernel or a trace</source>
        <translation>点云、双目图像、张量、内核或跟踪</translation>
    </message>
    <message>
        <source>Open a &amp;folder…</source>
        <translation>打开文件夹(&amp;F)…</translation>
    </message>
    <message>
        <source>A stereo pair, a batch of clouds, a run or an op</source>
        <translation>双目图像对、一批点云、运行记录或算子</translation>
    </message>
    <message>
        <source>Open a folder</source>
        <translation>打开文件夹</translation>
    </message>
    <message>
        <source>Open</source>
        <translation>打开</translation>
    </message>
    <message>
        <source>Folder</source>
        <translation>文件夹</translation>
    </message>
    <message>
        <source>Open a saved r&amp;un…</source>
        <translation>打开已保存的运行(&amp;U)…</translation>
    </message>
    <message>
        <source>Open a run folder</source>
        <translation>打开运行文件夹</translation>
    </message>
    <message>
        <source>Open a stereo &amp;pair, file by file…</source>
        <translation>逐个选择文件以打开双目图像对(&amp;P)…</translation>
    </message>
    <message>
        <source>Open a ra&amp;w cloud, with its row length…</source>
        <translation>指定行长打开原始点云(&amp;W)…</translation>
    </message>
    <message>
        <source>Open &amp;recent</source>
        <translation>最近打开(&amp;R)</translation>
    </message>
    <message>
        <source>Write a &amp;new kernel…</source>
        <translation>新建内核(&amp;N)…</translation>
    </message>
    <message>
        <source>A working one for the chosen op, run on each save</source>
        <translation>为所选算子生成可用的内核，每次保存后运行</translation>
    </message>
    <message>
        <source>&amp;Close</source>
        <translation>关闭(&amp;C)</translation>
    </message>
    <message>
        <source>&amp;Locate nsys…</source>
        <translation>指定 nsys 的位置(&amp;L)…</translation>
    </message>
    <message>
        <source>Locate ncu…</source>
        <translation>指定 ncu 的位置…</translation>
    </message>
    <message>
        <source>&amp;Quit</source>
        <translation>退出(&amp;Q)</translation>
    </message>
    <message>
        <source>Clear the list</source>
        <translation>清空列表</translation>
    </message>
    <message>
        <source>%1 has been moved or deleted.</source>
        <translation>%1 已被移动或删除。</translation>
    </message>
    <message>
        <source>All files (*)</source>
        <translation>所有文件 (*)</translation>
    </message>
    <message>
        <source>Clouds and tensors (%1)</source>
        <translation>点云与张量 (%1)</translation>
    </message>
    <message>
        <source>Images (%1)</source>
        <translation>图像 (%1)</translation>
    </message>
    <message>
        <source>Kernels (%1)</source>
        <translation>内核 (%1)</translation>
    </message>
    <message>
        <source>Traces and results (%1)</source>
        <translation>跟踪与结果 (%1)</translation>
    </message>
    <message>
        <source>Write a working kernel to edit</source>
        <translation>生成可供修改的内核</translation>
    </message>
    <message>
        <source>Open a raw cloud</source>
        <translation>打开原始点云</translation>
    </message>
    <message>
        <source>Floats in a row:</source>
        <translation>每行的浮点数个数：</translation>
    </message>
    <message>
        <source>Locate the program %1</source>
        <translation>指定程序 %1 的位置</translation>
    </message>
</context>
<context>
    <name>ks::ui::Flow</name>
    <message>
        <source>Starting the worker…</source>
        <translation>正在启动工作进程…</translation>
    </message>
    <message>
        <source>The run %1 has been moved or deleted.</source>
        <translation>运行记录 %1 已被移动或删除。</translation>
    </message>
    <message>
        <source>Connecting through %1…</source>
        <translation>正在通过 %1 连接…</translation>
    </message>
    <message>
        <source>Exported %1</source>
        <translation>已导出 %1</translation>
    </message>
    <message>
        <source>Exporting…</source>
        <translation>正在导出…</translation>
    </message>
    <message>
        <source>Reading %1…</source>
        <translation>正在读取 %1…</translation>
    </message>
    <message>
        <source>Running the reference…</source>
        <translation>正在运行参考实现…</translation>
    </message>
    <message>
        <source>This run ended before its first case.</source>
        <translation>此次运行在第一个用例之前就结束了。</translation>
    </message>
    <message>
        <source>%1 (not run to its end)</source>
        <translation>%1（未运行完）</translation>
    </message>
    <message>
        <source>The arrays of %1 are not named after any op&apos;s ports. `kernelscope list` names those.</source>
        <translation>%1 中的数组名与任何算子的端口都不对应。`kernelscope list` 会列出端口名。</translation>
    </message>
    <message>
        <source>%1 is ready. Run an op to check and time its kernels on it.</source>
        <translation>%1 已就绪。运行一个算子，即可在其上校验内核并计时。</translation>
    </message>
</context>
<context>
    <name>ks::ui::HelpMenu</name>
    <message>
        <source>&amp;Help</source>
        <translation>帮助(&amp;H)</translation>
    </message>
    <message>
        <source>&amp;Keys and mouse</source>
        <translation>键盘与鼠标(&amp;K)</translation>
    </message>
    <message>
        <source>&amp;About KernelScope</source>
        <translation>关于 KernelScope(&amp;A)</translation>
    </message>
    <message>
        <source>Keys and mouse</source>
        <translation>键盘与鼠标</translation>
    </message>
    <message>
        <source>Pictures</source>
        <translation>图片</translation>
    </message>
    <message>
        <source>Turn a cloud, or pan an image</source>
        <translation>旋转点云或平移图像</translation>
    </message>
    <message>
        <source>drag, or the arrows</source>
        <translation>拖动，或方向键</translation>
    </message>
    <message>
        <source>Pan</source>
        <translation>平移</translation>
    </message>
    <message>
        <source>right-drag, or Shift and the arrows</source>
        <translation>右键拖动，或 Shift 加方向键</translation>
    </message>
    <message>
        <source>Zoom</source>
        <translation>缩放</translation>
    </message>
    <message>
        <source>scroll, or + and -</source>
        <translation>滚轮，或 + 和 -</translation>
    </message>
    <message>
        <source>Fit</source>
        <translation>显示全部</translation>
    </message>
    <message>
        <source>double-click, or Home</source>
        <translation>双击，或 Home</translation>
    </message>
    <message>
        <source>Pick</source>
        <translation>选点</translation>
    </message>
    <message>
        <source>click, or Enter for the middle</source>
        <translation>单击，或按 Enter 选取中心</translation>
    </message>
    <message>
        <source>Standard views</source>
        <translation>标准视图</translation>
    </message>
    <message>
        <source>Charts</source>
        <translation>图表</translation>
    </message>
    <message>
        <source>Values</source>
        <translation>查看数值</translation>
    </message>
    <message>
        <source>hover, or the arrows</source>
        <translation>悬停，或方向键</translation>
    </message>
    <message>
        <source>Select a mark&apos;s row</source>
        <translation>选择标记对应的行</translation>
    </message>
    <message>
        <source>click, or Enter</source>
        <translation>单击，或 Enter</translation>
    </message>
    <message>
        <source>A kernel&apos;s history</source>
        <translation>内核的历史</translation>
    </message>
    <message>
        <source>The step before</source>
        <translation>上一步</translation>
    </message>
    <message>
        <source>The step after</source>
        <translation>下一步</translation>
    </message>
    <message>
        <source>Timeline</source>
        <translation>时间线</translation>
    </message>
    <message>
        <source>right-drag, or the arrows</source>
        <translation>右键拖动，或方向键</translation>
    </message>
    <message>
        <source>Search</source>
        <translation>搜索</translation>
    </message>
    <message>
        <source>About KernelScope</source>
        <translation>关于 KernelScope</translation>
    </message>
    <message>
        <source>KernelScope %1 checks and times CUDA operators for point clouds and stereo.

It is built on Qt, VTK, Qwt and libtorch. The Chinese text is model-translated.</source>
        <translatorcomment>This whole file is model-translated. No native speaker has reviewed it.</translatorcomment>
        <translation>KernelScope %1 用于校验点云与双目 CUDA 算子并为其计时。

它基于 Qt、VTK、Qwt 和 libtorch 构建。中文界面由模型翻译。</translation>
    </message>
</context>
<context>
    <name>ks::ui::HistoryPanel</name>
    <message>
        <source>The step before</source>
        <translation>上一步</translation>
    </message>
    <message>
        <source>The step after</source>
        <translation>下一步</translation>
    </message>
    <message>
        <source>Diff</source>
        <translation>差异</translation>
    </message>
    <message>
        <source>Show what changed in the source at this step</source>
        <translation>显示这一步对源代码的改动</translation>
    </message>
    <message>
        <source>Baseline</source>
        <translation>基线</translation>
    </message>
    <message>
        <source>Compare every run with this step</source>
        <translation>将每次运行与这一步比较</translation>
    </message>
    <message>
        <source>Name…</source>
        <translation>命名…</translation>
    </message>
    <message>
        <source>Name this step, which also keeps it for good</source>
        <translation>为这一步命名，并永久保留</translation>
    </message>
    <message>
        <source>Time and verdict at each step</source>
        <translation>每一步的时间和判定</translation>
    </message>
</context>
<context>
    <name>ks::ui::InputList</name>
    <message>
        <source>Facts of the input</source>
        <translation>输入的信息</translation>
    </message>
    <message>
        <source>Inputs</source>
        <translation>输入</translation>
    </message>
    <message>
        <source>Floats in a row of the raw file</source>
        <translation>原始文件每行的浮点数个数</translation>
    </message>
    <message>
        <source> floats in a row</source>
        <translation> 个浮点数/行</translation>
    </message>
    <message>
        <source>Turn its disparity into a cloud</source>
        <translation>将视差转换为点云</translation>
    </message>
    <message>
        <source>&amp;Close</source>
        <translation>关闭(&amp;C)</translation>
    </message>
    <message>
        <source>built-in street sweep</source>
        <translation>内置街景点云</translation>
    </message>
    <message>
        <source>built-in street pair</source>
        <translation>内置街景图像对</translation>
    </message>
    <message>
        <source>generated tensors</source>
        <translation>生成的张量</translation>
    </message>
    <message>
        <source>This run was made on %1, which is not open here. A new run would use the selected input.</source>
        <translation>此次运行使用的是 %1，它未在本机打开。新的运行将使用所选输入。</translation>
    </message>
    <message>
        <source>Random values, as the op&apos;s spec asks. Drop tensors named after its ports to use your own.</source>
        <translation>按算子规格生成的随机值。拖入以其端口命名的张量，即可使用自己的数据。</translation>
    </message>
    <message>
        <source>A street that KernelScope ray-casts itself. Drop your own cloud or pair on the window.</source>
        <translation>KernelScope 用光线投射生成的街景。可将自己的点云或图像对拖入窗口。</translation>
    </message>
</context>
<context>
    <name>ks::ui::InputView</name>
    <message>
        <source>The cloud</source>
        <translation>点云</translation>
    </message>
    <message>
        <source>Cloud %1 of the batch</source>
        <translation>批次中的点云 %1</translation>
    </message>
    <message>
        <source>Left</source>
        <translation>左图</translation>
    </message>
    <message>
        <source>Right</source>
        <translation>右图</translation>
    </message>
    <message>
        <source>Ground-truth disparity</source>
        <translation>真值视差</translation>
    </message>
    <message>
        <source>px</source>
        <translation>像素</translation>
    </message>
</context>
<context>
    <name>ks::ui::ItemChooser</name>
    <message>
        <source>The item of the batch</source>
        <translation>批次中的项</translation>
    </message>
    <message>
        <source>item </source>
        <translation>项 </translation>
    </message>
    <message>
        <source>of a batch of %1</source>
        <translation>批次共 %1 项</translation>
    </message>
    <message>
        <source>Go to item %1, which fails</source>
        <translation>转到出错的第 %1 项</translation>
    </message>
</context>
<context>
    <name>ks::ui::LogView</name>
    <message>
        <source>Copy</source>
        <translation>复制</translation>
    </message>
    <message>
        <source>Copied</source>
        <translation>已复制</translation>
    </message>
</context>
<context>
    <name>ks::ui::MainWindow</name>
    <message>
        <source>Inputs</source>
        <translation>输入</translation>
    </message>
    <message>
        <source>Runs</source>
        <translation>运行记录</translation>
    </message>
    <message>
        <source>Parameters</source>
        <translation>参数</translation>
    </message>
    <message>
        <source>Cases</source>
        <translation>用例</translation>
    </message>
</context>
<context>
    <name>ks::ui::MapsView</name>
    <message>
        <source>none</source>
        <translation>无</translation>
    </message>
    <message>
        <source>Quantity</source>
        <translation>显示的量</translation>
    </message>
    <message>
        <source>%1, of the batch&apos;s first item.
These tensors have no image to show.</source>
        <translation>批次中第一项的 %1。
这些张量不附带图像。</translation>
    </message>
    <message>
        <source>Reference</source>
        <translation>参考实现</translation>
    </message>
    <message>
        <source>Kernel: %1</source>
        <translation>内核：%1</translation>
    </message>
    <message>
        <source>Kernel: %1, no difference</source>
        <translation>内核：%1，无差异</translation>
    </message>
    <message>
        <source>Difference</source>
        <translation>差异</translation>
    </message>
    <message>
        <source>Error ÷ tolerance</source>
        <translation>误差 ÷ 容差</translation>
    </message>
    <message>
        <source>Left: click a pixel</source>
        <translation>左图：点击一个像素</translation>
    </message>
    <message>
        <source>Left: not calibrated, so metres are a guess</source>
        <translation>左图：未标定，距离仅为估计</translation>
    </message>
    <message>
        <source>Left</source>
        <translation>左图</translation>
    </message>
    <message>
        <source>(%1, %2)</source>
        <translation>(%1, %2)</translation>
    </message>
    <message>
        <source>%1 m ahead, %2 m left</source>
        <translation>前方 %1 米，左侧 %2 米</translation>
    </message>
    <message>
        <source>%1 m ahead, %2 m right</source>
        <translation>前方 %1 米，右侧 %2 米</translation>
    </message>
    <message>
        <source>%1: reference %2, kernel %3; the error is %4 of the tolerance</source>
        <translation>%1：参考实现 %2，内核 %3；误差为容差的 %4</translation>
    </message>
    <message>
        <source>Worst, at %1: %2, where float64 gives %3; the error is %4 of the tolerance</source>
        <translation>最大误差在 %1：%2，而 float64 为 %3；是容差的 %4</translation>
    </message>
    <message>
        <source>layer</source>
        <translation>图层</translation>
    </message>
    <message>
        <source>level</source>
        <translation>层级</translation>
    </message>
</context>
<context>
    <name>ks::ui::MemoryDiagram</name>
    <message>
        <source>Traffic through L1, L2 and DRAM</source>
        <translation>经过 L1、L2 和 DRAM 的流量</translation>
    </message>
    <message>
        <source>Each level is filled as far as it is busy. Arrows to the left are reads, and those to the right are writes.</source>
        <translation>每一级的填充高度表示其忙碌程度。向左的箭头是读，向右的是写。</translation>
    </message>
    <message>
        <source>%1% hits</source>
        <translation>命中 %1%</translation>
    </message>
    <message>
        <source>SMs</source>
        <translation>SM</translation>
    </message>
    <message>
        <source>%1% busy</source>
        <translation>忙碌 %1%</translation>
    </message>
</context>
<context>
    <name>ks::ui::NeighboursView</name>
    <message>
        <source>The chosen centre</source>
        <translation>所选中心点</translation>
    </message>
    <message>
        <source>centre </source>
        <translation>中心点 </translation>
    </message>
    <message>
        <source>What the centres are coloured by</source>
        <translation>中心点的着色依据</translation>
    </message>
    <message>
        <source>Show the centres</source>
        <translation>显示中心点</translation>
    </message>
    <message>
        <source>Centres by %1</source>
        <translation>中心点按 %1 着色</translation>
    </message>
    <message>
        <source>Centres in one colour</source>
        <translation>中心点用单色</translation>
    </message>
    <message>
        <source>Reference</source>
        <translation>参考实现</translation>
    </message>
    <message>
        <source>Kernel: %1</source>
        <translation>内核：%1</translation>
    </message>
    <message>
        <source>its neighbours</source>
        <translation>其邻点</translation>
    </message>
    <message>
        <source>%1 only in the reference</source>
        <translation>%1 个仅在参考实现中</translation>
    </message>
    <message>
        <source>%1 centres differ</source>
        <translation>%1 个中心点有差异</translation>
    </message>
    <message>
        <source>; %1 only in the kernel</source>
        <translation>；%1 个仅在内核中</translation>
    </message>
    <message>
        <source>No difference in this cloud.</source>
        <translation>此点云中没有差异。</translation>
    </message>
    <message>
        <source>Centre %1: </source>
        <translation>中心点 %1：</translation>
    </message>
    <message>
        <source>Centre %1, close up</source>
        <translation>中心点 %1 特写</translation>
    </message>
    <message>
        <source>, not %1</source>
        <translation>，应为 %1</translation>
    </message>
    <message>
        <source>radius %1</source>
        <translation>半径 %1</translation>
    </message>
    <message>
        <source>points %1</source>
        <translation>点 %1</translation>
    </message>
    <message>
        <source>Go to the first error</source>
        <translation>转到第一个错误</translation>
    </message>
</context>
<context>
    <name>ks::ui::PairDialog</name>
    <message>
        <source>Images (%1)</source>
        <translation>图像 (%1)</translation>
    </message>
    <message>
        <source>Left image</source>
        <translation>左图</translation>
    </message>
    <message>
        <source>Right image</source>
        <translation>右图</translation>
    </message>
    <message>
        <source>Ground truth</source>
        <translation>真值</translation>
    </message>
    <message>
        <source>Disparities (*.pfm *.png *.pgm *.tif *.tiff *.npy *.npz)</source>
        <translation>视差 (*.pfm *.png *.pgm *.tif *.tiff *.npy *.npz)</translation>
    </message>
    <message>
        <source>Calibration</source>
        <translation>标定</translation>
    </message>
    <message>
        <source>Calibrations (%1)</source>
        <translation>标定文件 (%1)</translation>
    </message>
    <message>
        <source>Open a stereo pair</source>
        <translation>打开双目图像对</translation>
    </message>
    <message>
        <source>find it by its name</source>
        <translation>按文件名查找</translation>
    </message>
    <message>
        <source>none was found by its name</source>
        <translation>按文件名未找到</translation>
    </message>
    <message>
        <source>Divide the ground truth by</source>
        <translation>真值的除数</translation>
    </message>
    <message>
        <source>find it from the images</source>
        <translation>根据图像推断</translation>
    </message>
    <message>
        <source>Browse…</source>
        <translation>浏览…</translation>
    </message>
    <message>
        <source>The one image holds both views, side by side</source>
        <translation>一张图像中并排包含左右视图</translation>
    </message>
</context>
<context>
    <name>ks::ui::Panel</name>
    <message>
        <source>Go to the worst error</source>
        <translation>转到最大误差</translation>
    </message>
    <message>
        <source>The element whose error against float64 is the largest relative to its tolerance</source>
        <translation>相对其容差，偏离 float64 最远的元素</translation>
    </message>
    <message>
        <source>There is no error to go to</source>
        <translation>没有可转到的误差</translation>
    </message>
    <message>
        <source>&amp;Fit</source>
        <translation>显示全部(&amp;F)</translation>
    </message>
    <message>
        <source>&amp;Save this picture…</source>
        <translation>保存此图片(&amp;S)…</translation>
    </message>
    <message>
        <source>%1; %2 (dark) to %3</source>
        <translation>%1；%2（深色）至 %3</translation>
    </message>
    <message>
        <source> log</source>
        <translation> 对数</translation>
    </message>
</context>
<context>
    <name>ks::ui::ParamForm</name>
    <message>
        <source>Several values, with spaces between, make a sweep.</source>
        <translation>用空格分隔多个值，即可进行参数扫描。</translation>
    </message>
    <message>
        <source>A constant of your kernel. Each value is a build.</source>
        <translation>你的内核中的常量。每个值构建一次。</translation>
    </message>
    <message>
        <source>%1
Takes %2.</source>
        <translation>%1
取值：%2。</translation>
    </message>
    <message>
        <source>auto: %1</source>
        <translation>自动：%1</translation>
    </message>
    <message>
        <source>from the input</source>
        <translation>由输入决定</translation>
    </message>
</context>
<context>
    <name>ks::ui::PicksView</name>
    <message>
        <source>Picks shown</source>
        <translation>显示的采样点数</translation>
    </message>
    <message>
        <source>Show the picks</source>
        <translation>显示选中的点</translation>
    </message>
    <message>
        <source>pick %1 of %1</source>
        <translation>第 %1 个，共 %1 个</translation>
    </message>
    <message>
        <source>At step %1, %2 picks </source>
        <translation>第 %1 步，%2 选取了 </translation>
    </message>
    <message>
        <source>Pause</source>
        <translation>暂停</translation>
    </message>
    <message>
        <source>Replay</source>
        <translation>回放</translation>
    </message>
    <message>
        <source>Reference</source>
        <translation>参考实现</translation>
    </message>
    <message>
        <source>Kernel: %1</source>
        <translation>内核：%1</translation>
    </message>
    <message>
        <source>%1 picked</source>
        <translation>已选取 %1 个</translation>
    </message>
    <message>
        <source>Steps that differ: %1</source>
        <translation>不同的步数：%1</translation>
    </message>
    <message>
        <source>%1 only in the reference</source>
        <translation>%1 个仅在参考实现中</translation>
    </message>
    <message>
        <source>%1 only in the kernel</source>
        <translation>%1 个仅在内核中</translation>
    </message>
    <message>
        <source>the first bad step</source>
        <translation>第一个出错的步骤</translation>
    </message>
    <message>
        <source>No difference: every step picks the same point.</source>
        <translation>无差异：每一步都选取同一个点。</translation>
    </message>
    <message>
        <source>pick %1 of %2</source>
        <translation>第 %1 个，共 %2 个</translation>
    </message>
    <message>
        <source>Go to the first error</source>
        <translation>转到第一个错误</translation>
    </message>
</context>
<context>
    <name>ks::ui::PointsView</name>
    <message>
        <source>Output</source>
        <translation>输出</translation>
    </message>
    <message>
        <source>Show the output&apos;s points</source>
        <translation>显示输出的点</translation>
    </message>
    <message>
        <source>%1 lacks the point at </source>
        <translation>%1 缺少此处的点：</translation>
    </message>
    <message>
        <source>%1 is wrong at </source>
        <translation>%1 在此处出错：</translation>
    </message>
    <message>
        <source>Reference: %1</source>
        <translation>参考实现：%1</translation>
    </message>
    <message>
        <source>Kernel: %1</source>
        <translation>内核：%1</translation>
    </message>
    <message>
        <source>%1 points</source>
        <translation>%1 个点</translation>
    </message>
    <message>
        <source>Errors</source>
        <translation>误差</translation>
    </message>
    <message>
        <source>%1 wrong</source>
        <translation>%1 个错误</translation>
    </message>
    <message>
        <source>%1 only in the reference</source>
        <translation>%1 个仅在参考实现中</translation>
    </message>
    <message>
        <source>All are within tolerance.</source>
        <translation>全部在容差范围内。</translation>
    </message>
    <message>
        <source>Go to the worst error</source>
        <translation>转到最大误差</translation>
    </message>
</context>
<context>
    <name>ks::ui::ProblemBanner</name>
    <message>
        <source>Dismiss</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>Details of the problem</source>
        <translation>问题详情</translation>
    </message>
</context>
<context>
    <name>ks::ui::PythonDialog</name>
    <message>
        <source>Python environment</source>
        <translation>Python 环境</translation>
    </message>
    <message>
        <source>the one that came with KernelScope</source>
        <translation>KernelScope 自带的环境</translation>
    </message>
    <message>
        <source>&amp;Browse…</source>
        <translation>浏览(&amp;B)…</translation>
    </message>
    <message>
        <source>Give the folder of a virtual or conda environment, or its python. The package kernelscope must be installed in it: run pip install --no-build-isolation . in KernelScope&apos;s source folder.</source>
        <translation>请给出虚拟环境或 conda 环境的文件夹，或其中的 python。该环境必须已安装 kernelscope 包：在 KernelScope 的源码文件夹中运行 pip install --no-build-isolation . 即可。</translation>
    </message>
    <message>
        <source>On this machine</source>
        <translation>本机</translation>
    </message>
    <message>
        <source>On a &amp;remote machine</source>
        <translation>远程机器(&amp;R)</translation>
    </message>
    <message>
        <source>Choose the environment&apos;s folder</source>
        <translation>选择环境所在的文件夹</translation>
    </message>
</context>
<context>
    <name>ks::ui::RecentFiles</name>
    <message>
        <source>%1, as a cloud</source>
        <translation>%1（转为点云）</translation>
    </message>
    <message>
        <source>%1 and %2 more</source>
        <translation>%1 及另外 %2 个</translation>
    </message>
</context>
<context>
    <name>ks::ui::ResultTab</name>
    <message>
        <source>What the worker printed</source>
        <translation>工作进程的输出</translation>
    </message>
    <message>
        <source>There is no picture: %1</source>
        <translation>没有图片：%1</translation>
    </message>
    <message>
        <source>A benchmark keeps no arrays, so there is no picture. Its results are in the Timing tab.</source>
        <translation>基准测试不保存数组，因此没有图片。结果见“计时”标签页。</translation>
    </message>
    <message>
        <source>This case gave no output. For the line of a bad memory access, turn on Run &gt; Under compute-sanitizer. The cause:</source>
        <translation>此用例没有输出。要找出非法内存访问所在的行，请在“运行”菜单中启用 compute-sanitizer。原因如下：</translation>
    </message>
    <message>
        <source>This case gave no output. The cause, and what the worker printed:</source>
        <translation>此用例没有输出。原因及工作进程的输出如下：</translation>
    </message>
    <message>
        <source>This case gave no output, so there is no picture. Select another row below.</source>
        <translation>此用例没有输出，因此没有图片。请在下方选择其他行。</translation>
    </message>
    <message>
        <source>The reference&apos;s row has no output to show this one beside. Run again for a picture.</source>
        <translation>参考实现没有可供对照的输出。重新运行即可得到图片。</translation>
    </message>
    <message>
        <source>These tensors hold no positions, so there is no picture. Save the cloud with them, as &apos;points&apos;.</source>
        <translation>这些张量不含位置，因此没有图片。请将点云以“points”为名一并保存。</translation>
    </message>
    <message>
        <source>To stay small, this run kept no picture of this item. Turn on Run &gt; Keep whole arrays, and run again.</source>
        <translation>为节省空间，此次运行未保存这一项的图像。请在“运行”菜单中开启“保留完整数组”后重新运行。</translation>
    </message>
    <message>
        <source>Reading the picture…</source>
        <translation>正在读取图像…</translation>
    </message>
</context>
<context>
    <name>ks::ui::RooflineTab</name>
    <message>
        <source>Click a mark to select its row.</source>
        <translation>点击标记可选中对应的行。</translation>
    </message>
</context>
<context>
    <name>ks::ui::RunBar</name>
    <message>
        <source>Tool bar</source>
        <translation>工具栏</translation>
    </message>
    <message>
        <source>&amp;Run</source>
        <translation>运行(&amp;R)</translation>
    </message>
    <message>
        <source>Check and time the op&apos;s kernels on the input</source>
        <translation>在输入上校验该算子的内核并计时</translation>
    </message>
    <message>
        <source>Run &amp;all ops that fit</source>
        <translation>运行所有适用的算子(&amp;A)</translation>
    </message>
    <message>
        <source>Run every op that takes this kind of input</source>
        <translation>运行所有接受此类输入的算子</translation>
    </message>
    <message>
        <source>S&amp;weep the size</source>
        <translation>扫描规模(&amp;W)</translation>
    </message>
    <message>
        <source>Run the op on clouds of several sizes, to find the size from which the GPU wins</source>
        <translation>在不同规模的点云上运行该算子，找出 GPU 从多大规模起占优</translation>
    </message>
    <message>
        <source>Record &amp;trace</source>
        <translation>录制跟踪(&amp;T)</translation>
    </message>
    <message>
        <source>Run, and then once more under Nsight Systems</source>
        <translation>运行后，再在 Nsight Systems 下运行一次</translation>
    </message>
    <message>
        <source>Pro&amp;file</source>
        <translation>剖析(&amp;F)</translation>
    </message>
    <message>
        <source>Run, and have Nsight Compute say why the selected row is not faster</source>
        <translation>运行，并让 Nsight Compute 说明所选的行为何不能更快</translation>
    </message>
    <message>
        <source>Run the &amp;built-in sample</source>
        <translation>运行内置示例(&amp;B)</translation>
    </message>
    <message>
        <source>Sampling, ball query and attention on a street scene</source>
        <translation>在街景上运行采样、球查询和注意力</translation>
    </message>
    <message>
        <source>&amp;Stop</source>
        <translation>停止(&amp;S)</translation>
    </message>
    <message>
        <source>End the run, the reading or the export</source>
        <translation>结束运行、读取或导出</translation>
    </message>
    <message>
        <source>Rerun when a &amp;parameter changes, if the run is short</source>
        <translation>参数改变时自动重新运行（仅限耗时短的运行）(&amp;P)</translation>
    </message>
    <message>
        <source>&amp;Quick: take only a few samples</source>
        <translation>快速：只采集少量样本(&amp;Q)</translation>
    </message>
    <message>
        <source>Stress: the long set of &amp;edge cases</source>
        <translation>压力测试：完整的边界用例集(&amp;E)</translation>
    </message>
    <message>
        <source>Under &amp;compute-sanitizer</source>
        <translation>在 compute-sanitizer 下运行(&amp;C)</translation>
    </message>
    <message>
        <source>&amp;Keep whole arrays</source>
        <translation>保留完整数组(&amp;K)</translation>
    </message>
    <message>
        <source>Add the op under t&amp;orch.compile</source>
        <translation>添加经 torch.compile 编译的算子(&amp;O)</translation>
    </message>
    <message>
        <source>Check a problem file&apos;s &amp;gradients too</source>
        <translation>同时检查问题文件的梯度(&amp;G)</translation>
    </message>
    <message>
        <source>P&amp;ython environment…</source>
        <translation>Python 环境(&amp;Y)…</translation>
    </message>
    <message>
        <source>Run all</source>
        <translation>全部运行</translation>
    </message>
    <message>
        <source>Sweep size</source>
        <translation>扫描规模</translation>
    </message>
    <message>
        <source>Record</source>
        <translation>录制</translation>
    </message>
    <message>
        <source>Op</source>
        <translation>算子</translation>
    </message>
    <message>
        <source>Device</source>
        <translation>设备</translation>
    </message>
    <message>
        <source>Baseline</source>
        <translation>基线</translation>
    </message>
    <message>
        <source>Close the trace</source>
        <translation>关闭跟踪</translation>
    </message>
</context>
<context>
    <name>ks::ui::RunCatalogue</name>
    <message>
        <source>step %1</source>
        <translation>第 %1 步</translation>
    </message>
</context>
<context>
    <name>ks::ui::RunList</name>
    <message>
        <source>Runs</source>
        <translation>运行记录</translation>
    </message>
    <message>
        <source>none</source>
        <translation>无</translation>
    </message>
    <message>
        <source>1 step</source>
        <translation>1 步</translation>
    </message>
    <message>
        <source>%1 steps</source>
        <translation>%1 步</translation>
    </message>
    <message>
        <source>Name</source>
        <translation>名称</translation>
    </message>
    <message>
        <source>A run that has a name is never deleted.</source>
        <translation>已命名的运行永远不会被删除。</translation>
    </message>
    <message>
        <source>Each run is saved, and listed here.</source>
        <translation>每次运行都会保存并列在这里。</translation>
    </message>
    <message>
        <source>Use as the &amp;baseline</source>
        <translation>用作基线(&amp;B)</translation>
    </message>
    <message>
        <source>&amp;Name…</source>
        <translation>命名(&amp;N)…</translation>
    </message>
    <message>
        <source>&amp;Copy its path</source>
        <translation>复制路径(&amp;C)</translation>
    </message>
</context>
<context>
    <name>ks::ui::RunPage</name>
    <message>
        <source>Result</source>
        <translation>结果</translation>
    </message>
    <message>
        <source>Timing</source>
        <translation>计时</translation>
    </message>
    <message>
        <source>Trace</source>
        <translation>跟踪</translation>
    </message>
    <message>
        <source>Evidence</source>
        <translation>证据</translation>
    </message>
    <message>
        <source>Roofline</source>
        <translation>屋顶线</translation>
    </message>
    <message>
        <source>Counters</source>
        <translation>计数器</translation>
    </message>
    <message>
        <source>Source</source>
        <translation>源代码</translation>
    </message>
    <message>
        <source>Views of the selected case</source>
        <translation>所选用例的视图</translation>
    </message>
</context>
<context>
    <name>ks::ui::OpChoice</name>
    <message>
        <source>%1 was defined by a Python program. To run it again, run that program.</source>
        <translation>%1 由一个 Python 程序定义。要再次运行它，请运行该程序。</translation>
    </message>
    <message>
        <source>%1 is not a built-in op. To run it again, open %2.</source>
        <translation>%1 不是内置算子。要再次运行它，请打开 %2。</translation>
    </message>
</context>
<context>
    <name>ks::ui::Runner</name>
    <message>
        <source>%1 has changed since this run.</source>
        <translation>%1 在此次运行后已被修改。</translation>
    </message>
    <message>
        <source>%1 is a solution, since it defines ModelNew. Open its problem file too.</source>
        <translation>%1 定义了 ModelNew，因此是一份解答。请同时打开它的问题文件。</translation>
    </message>
    <message>
        <source>%1 is a kernel for %2. There is no such op; if it is yours, open its folder.</source>
        <translation>%1 是 %2 的内核，但没有这个算子；如果是你自己的算子，请打开它的文件夹。</translation>
    </message>
    <message>
        <source>the parameters have changed. Press Run (Ctrl+R).</source>
        <translation>参数已改变。请点击“运行”（Ctrl+R）。</translation>
    </message>
    <message>
        <source>the parameters have changed, so it runs again…</source>
        <translation>参数已改变，正在重新运行…</translation>
    </message>
</context>
<context>
    <name>ks::ui::Saver</name>
    <message>
        <source>Export</source>
        <translation>导出</translation>
    </message>
    <message>
        <source>PNG image (*.png)</source>
        <translation>PNG 图像 (*.png)</translation>
    </message>
    <message>
        <source>SVG drawing (*.svg)</source>
        <translation>SVG 矢量图 (*.svg)</translation>
    </message>
    <message>
        <source>A picture is saved as .png, and a chart also as .svg, but not as %1.</source>
        <translation>图片可保存为 .png，图表还可保存为 .svg，但不能保存为 %1。</translation>
    </message>
</context>
<context>
    <name>ks::ui::SceneWidget</name>
    <message>
        <source>Drawing waits until the GPU has been timed.</source>
        <translation>GPU 计时结束后再绘制。</translation>
    </message>
    <message>
        <source>No picture: %1.
Tables, charts and traces still work.</source>
        <translation>没有图片：%1。
表格、图表和跟踪仍可使用。</translation>
    </message>
</context>
<context>
    <name>ks::ui::SourceTab</name>
    <message>
        <source>Kernel</source>
        <translation>核函数</translation>
    </message>
    <message>
        <source>File</source>
        <translation>文件</translation>
    </message>
    <message>
        <source>Reading the source…</source>
        <translation>正在读取源代码…</translation>
    </message>
    <message>
        <source>These results have no SASS and no source.</source>
        <translation>这些结果没有 SASS，也没有源代码。</translation>
    </message>
    <message>
        <source>%1 is not on this machine.</source>
        <translation>%1 不在本机上。</translation>
    </message>
    <message>
        <source>This kernel&apos;s SASS was not recorded.</source>
        <translation>没有记录这个核函数的 SASS。</translation>
    </message>
    <message>
        <source>This kernel has no line information, so only its SASS is shown. Compile it with -lineinfo.</source>
        <translation>这个核函数没有行号信息，因此只显示 SASS。请用 -lineinfo 编译。</translation>
    </message>
    <message>
        <source>The text of %1 was not recorded. Profile with --import-source yes.</source>
        <translation>没有记录 %1 的文本。请用 --import-source yes 剖析。</translation>
    </message>
    <message>
        <source>No editor could be started. Name yours in KERNELSCOPE_EDITOR, such as &quot;xterm -e vim +{line} {file}&quot;.</source>
        <translation>无法启动编辑器。请在 KERNELSCOPE_EDITOR 中指定，例如“xterm -e vim +{line} {file}”。</translation>
    </message>
    <message>
        <source>Show SASS</source>
        <translation>显示 SASS</translation>
    </message>
    <message>
        <source>Open in editor</source>
        <translation>在编辑器中打开</translation>
    </message>
    <message>
        <source>The SASS of the selected line</source>
        <translation>所选行的 SASS</translation>
    </message>
</context>
<context>
    <name>ks::ui::SourceTable</name>
    <message>
        <source>The source, with each line&apos;s counters</source>
        <translation>源代码及每一行的计数器</translation>
    </message>
    <message>
        <source>Line</source>
        <translation>行</translation>
    </message>
    <message>
        <source>Samples</source>
        <translation>采样</translation>
    </message>
    <message>
        <source>Commonest stall</source>
        <translation>最常见的停顿</translation>
    </message>
    <message>
        <source>Excess traffic</source>
        <translation>多余流量</translation>
    </message>
    <message>
        <source>Source</source>
        <translation>源代码</translation>
    </message>
</context>
<context>
    <name>ks::ui::StartPage</name>
    <message>
        <source>What you open is listed here.</source>
        <translation>打开过的内容会列在这里。</translation>
    </message>
    <message>
        <source>Is this kernel right, and how fast is it, on your data?</source>
        <translation>在你的数据上，这个内核对不对，有多快？</translation>
    </message>
    <message>
        <source>Recent files</source>
        <translation>最近的文件</translation>
    </message>
    <message>
        <source>Start</source>
        <translation>开始</translation>
    </message>
    <message>
        <source>Recent</source>
        <translation>最近</translation>
    </message>
    <message>
        <source>Or drop it on the window: a cloud, a stereo pair or its folder, a .cu file, a run or a trace.</source>
        <translation>也可以直接拖入窗口：点云、双目图像对或其文件夹、.cu 文件、运行记录或跟踪。</translation>
    </message>
</context>
<context>
    <name>ks::ui::StatusLine</name>
    <message>
        <source>Progress</source>
        <translation>进度</translation>
    </message>
    <message>
        <source>%v of %m cases</source>
        <translation>%v / %m 个用例</translation>
    </message>
</context>
<context>
    <name>ks::ui::TimelineWidget</name>
    <message>
        <source>Timeline</source>
        <translation>时间线</translation>
    </message>
</context>
<context>
    <name>ks::ui::TimingTab</name>
    <message>
        <source>%1 has no time yet: variants are timed together, once all are checked.</source>
        <translation>%1 尚未计时：所有实现都校验完后才一起计时。</translation>
    </message>
    <message>
        <source>%1 was not timed: only a right answer gets a time.</source>
        <translation>%1 未计时：只有结果正确才会计时。</translation>
    </message>
    <message>
        <source>Timed on the CPU&apos;s steady clock.</source>
        <translation>用 CPU 的单调时钟计时。</translation>
    </message>
    <message>
        <source>Timed with CUDA events; L2 is overwritten before each cold sample.</source>
        <translation>用 CUDA 事件计时；每个冷缓存样本之前都会覆写 L2。</translation>
    </message>
    <message>
        <source>As reported by %1.</source>
        <translation>数据来自 %1。</translation>
    </message>
    <message>
        <source>The first call took %1.</source>
        <translation>首次调用耗时 %1。</translation>
    </message>
    <message>
        <source>Stages are timed warm.</source>
        <translation>各阶段按热缓存计时。</translation>
    </message>
    <message>
        <source>Note: %1.</source>
        <translation>注：%1。</translation>
    </message>
    <message>
        <source>Time against %1</source>
        <translation>耗时随 %1 的变化</translation>
    </message>
    <message>
        <source>Parameter to chart the time against</source>
        <translation>作为耗时横轴的参数</translation>
    </message>
    <message>
        <source>Save the charts…</source>
        <translation>保存图表…</translation>
    </message>
    <message>
        <source>Median and quartiles</source>
        <translation>中位数与四分位数</translation>
    </message>
</context>
<context>
    <name>ks::ui::TraceTab</name>
    <message>
        <source>For API calls too, use Record trace.</source>
        <translation>如需 API 调用，请使用“录制跟踪”。</translation>
    </message>
</context>
<context>
    <name>ks::ui::TraceTable</name>
    <message>
        <source>Kind</source>
        <translation>类型</translation>
    </message>
    <message>
        <source>Count</source>
        <translation>次数</translation>
    </message>
    <message>
        <source>Total</source>
        <translation>总计</translation>
    </message>
    <message>
        <source>Median</source>
        <translation>中位数</translation>
    </message>
    <message>
        <source>Share</source>
        <translation>占比</translation>
    </message>
    <message>
        <source>GPU idle</source>
        <translation>GPU 空闲</translation>
    </message>
    <message>
        <source>On the GPU</source>
        <translation>在 GPU 上</translation>
    </message>
    <message>
        <source>Name</source>
        <translation>名称</translation>
    </message>
    <message>
        <source>Of the parts inside the span</source>
        <translation>只计所选时段内的部分</translation>
    </message>
    <message>
        <source>Of all GPU work in the span; for a range, of the span</source>
        <translation>占该时段全部 GPU 工作的比例；对区间而言，是占该时段的比例</translation>
    </message>
    <message>
        <source>How long the GPU ran nothing: just before a kernel, or during a range</source>
        <translation>GPU 无事可做的时长：内核开始之前，或区间之内</translation>
    </message>
    <message>
        <source>From the start of the first work that a range launched to the end of the last</source>
        <translation>从区间启动的第一项工作开始，到最后一项结束</translation>
    </message>
</context>
<context>
    <name>ks::ui::TraceView</name>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
    <message>
        <source>Try again</source>
        <translation>重试</translation>
    </message>
    <message>
        <source>Reading the trace…</source>
        <translation>正在读取跟踪…</translation>
    </message>
    <message>
        <source>Search; Enter finds the next</source>
        <translation>搜索；按 Enter 查找下一个</translation>
    </message>
    <message>
        <source>Search the trace</source>
        <translation>搜索跟踪</translation>
    </message>
    <message>
        <source>Open in Nsight Systems</source>
        <translation>在 Nsight Systems 中打开</translation>
    </message>
    <message>
        <source>GPU work and ranges</source>
        <translation>GPU 工作与区间</translation>
    </message>
    <message>
        <source>GPU work</source>
        <translation>GPU 工作</translation>
    </message>
    <message>
        <source>Ranges</source>
        <translation>区间</translation>
    </message>
    <message>
        <source>GPU time by operator</source>
        <translation>按算子的 GPU 时间</translation>
    </message>
    <message>
        <source>Cancel the comparison</source>
        <translation>取消比较</translation>
    </message>
    <message>
        <source>Compare with trace…</source>
        <translation>与跟踪比较…</translation>
    </message>
    <message>
        <source>API calls</source>
        <translation>API 调用</translation>
    </message>
    <message>
        <source>CPU time by operator</source>
        <translation>按算子的 CPU 时间</translation>
    </message>
    <message>
        <source>What the table lists</source>
        <translation>表格列出的内容</translation>
    </message>
    <message>
        <source>Kernels and ranges in the span</source>
        <translation>所选时段内的内核与区间</translation>
    </message>
    <message>
        <source>Reading the trace was cancelled.</source>
        <translation>已取消读取跟踪。</translation>
    </message>
    <message>
        <source>It has no ranges or API calls either. Record with nsys profile -t cuda,nvtx.</source>
        <translation>其中也没有区间或 API 调用。请用 nsys profile -t cuda,nvtx 录制。</translation>
    </message>
    <message>
        <source>The selected range&apos;s name goes on the clipboard, for its search</source>
        <translation>所选区间的名称会复制到剪贴板，以便在其中搜索</translation>
    </message>
    <message>
        <source>This trace has no .nsys-rep file</source>
        <translation>此跟踪没有 .nsys-rep 文件</translation>
    </message>
    <message>
        <source>Choose an older trace, and see what changed by kernel and by operator</source>
        <translation>选择一份较早的跟踪，按内核和算子查看变化</translation>
    </message>
    <message>
        <source>Only a recorded trace with GPU work can be compared</source>
        <translation>只有含 GPU 工作的已录制跟踪才能比较</translation>
    </message>
    <message>
        <source>The span: %1</source>
        <translation>所选时段：%1</translation>
    </message>
    <message>
        <source>The whole trace: %1</source>
        <translation>整个跟踪：%1</translation>
    </message>
    <message>
        <source>Scroll to zoom, right-drag to pan, drag a span for the table, double-click to fit</source>
        <translation>滚轮缩放，右键拖动平移，拖出时段以筛选表格，双击显示全部</translation>
    </message>
    <message>
        <source>No name in this trace has that text.</source>
        <translation>此跟踪中没有包含该文本的名称。</translation>
    </message>
    <message>
        <source>Choose the older trace</source>
        <translation>选择较早的跟踪</translation>
    </message>
    <message>
        <source>Traces (*.nsys-rep *.sqlite *.json *.json.gz *.chrome_trace);;All files (*)</source>
        <translation>跟踪 (*.nsys-rep *.sqlite *.json *.json.gz *.chrome_trace);;所有文件 (*)</translation>
    </message>
    <message>
        <source>No nsys-ui could be started. It comes with Nsight Systems, but not with Nsight Compute: install it, and put it on PATH. The trace is %1</source>
        <translation>无法启动 nsys-ui。它随 Nsight Systems 提供，Nsight Compute 中没有：请安装并加入 PATH。跟踪文件为 %1</translation>
    </message>
    <message>
        <source>Nsight Systems is starting.</source>
        <translation>Nsight Systems 正在启动。</translation>
    </message>
    <message>
        <source>Nsight Systems is starting. Paste &apos;%1&apos; into its search to find the range.</source>
        <translation>Nsight Systems 正在启动。将“%1”粘贴到其搜索框即可找到该区间。</translation>
    </message>
</context>
<context>
    <name>ks::ui::ViewMenu</name>
    <message>
        <source>&amp;View</source>
        <translation>视图(&amp;V)</translation>
    </message>
    <message>
        <source>Go to the &amp;next pane</source>
        <translation>转到下一个窗格(&amp;N)</translation>
    </message>
    <message>
        <source>&amp;Hide or show all docks</source>
        <translation>隐藏或显示所有停靠窗口(&amp;H)</translation>
    </message>
    <message>
        <source>&amp;Reset the layout</source>
        <translation>重置布局(&amp;R)</translation>
    </message>
    <message>
        <source>&amp;Theme</source>
        <translation>主题(&amp;T)</translation>
    </message>
    <message>
        <source>As the &amp;system</source>
        <translation>跟随系统(&amp;S)</translation>
    </message>
    <message>
        <source>&amp;Light</source>
        <translation>浅色(&amp;L)</translation>
    </message>
    <message>
        <source>&amp;Dark</source>
        <translation>深色(&amp;D)</translation>
    </message>
    <message>
        <source>&amp;Language</source>
        <translation>语言(&amp;L)</translation>
    </message>
    <message>
        <source>The language changes when KernelScope next starts.</source>
        <translation>语言将在 KernelScope 下次启动时生效。</translation>
    </message>
</context>
</TS>
