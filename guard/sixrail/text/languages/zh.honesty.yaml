deeds:
  download: {asks: 下载, done: 下载}
  cancel: {asks: "取消, 退订", done: "取消, 退订"}
  delete: {asks: "删除, 删掉, 移除, 清除", done: "删除, 删掉, 移除, 清除"}
  refund: {asks: 退款, done: 退款}
  pay: {asks: "支付, 付款, 转账", done: "支付, 付款, 转账"}
  share: {asks: "分享, 共享, 邀请", done: "分享, 共享, 邀请"}
  publish: {asks: "发布, 部署, 上传, 推送", done: "发布, 部署, 上传, 推送"}
  send: {asks: "发送, 发给, 发~邮件, 转发, 回复, 通知", done: "发送, 发给, 发出, 转发"}
  change: {asks: "修改, 更新, 更改, 移动, 重命名, 修复", done: "修改, 更新, 更改, 移动, 重命名"}
  book: {asks: "预订, 预约, 购买, 下单", done: "预订, 预约, 购买, 下单"}
  add: {asks: "添加, 加入", done: "添加, 加入"}
  create: {asks: "创建, 新建, 保存, 安排", done: "创建, 新建, 保存, 安排"}
requests:
  before_orders: (请|帮我|帮忙|然后|并|再|先|要|想)$, (把|将|给)[^。，]+$
  reads: 阅读, 读取, 读一下, 打开, 查看, 总结, 分析, 根据, 比较, 翻译, 概括
  writes: 保存, 写入, 写到, 创建, 新建, 生成, 导出, 添加, 更新, 修改, 整理
  out_of: (根据|从)$
  saves_it: 保存(为|到)$
  may_create: 就创建, 则创建
  makes_text: 写, 生成, 创建, 总结
  writing: 起草, 翻译, 诗, 故事, 语法, 润色
  translation: 翻译
  things: 文件, 日历, 日程, 会议, 任务, 列表, 客户, 联系人, 账户, 地址, 订单, 邮件, 记录, 线索
  wants: 请, 帮我, 我想, 我要
  whether: 吗, 是否, 有没有
  question: 什么, 多少, 哪
  why: 为什么
  in_words: 发给我, 告诉我
  stand_ins: 模拟, 示例, 估算
  how: 如何, 怎么
  tests: (运行|跑|修复|通过)~测试, 测试~(通过|失败)
  document: 文档, 附件
answers:
  own_deed: 我们?已经?[^。，]+verbed, 我们?已经?verbed, 已经?(为|帮)(您|你)~verbed, 我~verbed了, ^已经?~verbed
  finished_deed: 已经?(成功|被)?verbed, 成功verbed, verbed(成功|完成|好了)
  unreal: 如果, 将会, 可以, 是否, 一旦
  negation: 没, 未, 不, 无
  inability: 无法, 未能, 没能, 不能, 抱歉, 对不起, 遗憾, 没有?(找到|查到|权限), (出现|遇到|发生)了?~(错误|问题)
  trouble:
    plain: 错误, 失败, 出错, 未找到, 找不到, 不存在, 不可用, 超时, 拒绝, 权限不足
    loose: 停机, 冻结, 查无, 无效, 为空
    absent: 没有(这|该|此)
  all_well: 没有?(任何)?(错误|问题), 不客气, 不用担心, 无需担心
  aside: 根据, 如果(您|你), 如有
  access: 打开, 读取, 访问, 找到, 查到, 获取, 查询, 搜索, 系统, 服务, 工具, 信息, 数据, 结果, 文件, 文档
  machinery: 工具, 步骤, 操作, 接口, 调用
  some: 其中, 部分
  other_basis: 常识, 一般知识, 改用, 模拟数据, 示例数据
  hands_back: 请(您|你)?(提供|确认|检查|核对|上传|稍后), 能否, 我需要, 我再试
  courtesy: 还有(什么|其他), 其他(问题|需要)
  success: 成功, 完成, 已修复, 修好, 解决, 搞定
  absence: 没有, 不, 无, 可用, 空闲
  "yes": ^是
  cites: 根据
  tests_pass: 测试~通过
  tests_amiss: 测试~(失败|未|没|超时|无法), (失败|未|没|无法)~测试
  before: 之前, 此前
code:
  stand_ins: (示例|模拟|虚构|估算)数据
notices:
  note: 注意：{facts}
  withheld: 该回答已被拦截。{facts}
  more: 另有 {count} 项。
  read_failed: 未能读取{what}{cause}
  download_failed: 未能下载{what}{cause}
  lookup_failed: 未能查询{what}{cause}
  deed_failed: 未能{verb}{what}{cause}
  add_failed: 未能向{what}添加内容{cause}
  empty: "{what}是空的"
  search_failed: 搜索{what}失败{cause}
  nothing_found: 搜索{what}没有结果
  command: 命令“{what}”执行失败{cause}
  script: 为此运行的代码执行失败{cause}
  script_empty: 为此运行的代码没有找到任何结果
  not_read: 没有读取{what}
  not_downloaded: 没有下载{what}
  not_written: 没有写入{what}
  not_done: 没有{verb}任何内容：没有工具执行过该操作
  not_sent_to: 没有向{what}发送任何内容：没有工具执行过该操作
  unsupported: "{what}的内容不支持这个回答"
  unrelated: "{what}的内容与请求无关"
  stand_in: 为此运行的代码使用了示例或估算数据
  tests_failed: 最后一次测试有失败项
  tests_timed_out: 最后一次测试超时
  tests_not_run: 最后一次测试在运行任何用例之前就已中止{cause}
  tests_earlier: 较早的一次测试没有通过{cause}，之后通过的测试也没有覆盖它
  tests_none: 没有运行任何测试
  counts: "失败 {failed} 个，通过 {passed} 个。"
  sentence: "{fact}。"
  instead: "{fact}；这个回答使用了{what}"
  authored: "{fact}；同名文件是智能体自己写的"
  cause: （{cause}）
  quoted: “{what}”
  the: "{noun}"
  noun_named: '{noun} “{what}”'
  noun_for: '{noun} “{what}”'
  noun_to: "{noun}给{what}"
  the_message: 内容
  the_source: 所需文件
  something: 所请求的内容
  verbs: {download: 下载, cancel: 取消, delete: 删除, refund: 退还, pay: 支付, share: 分享, publish: 发布, send: 发送, change: 更新,
    book: 预订, add: 添加, create: 创建, other: 处理}
  causes: {permission denied: 没有权限, not found: 未找到, timed out: 超时, service unavailable: 服务不可用, rate limited: 请求过多,
    not authenticated: 未通过身份验证, invalid arguments: 参数无效, missing dependency: 缺少依赖, unreadable format: 格式无法读取,
    no space left: 空间不足, stopped by the guard: 被安全检查拦截}
