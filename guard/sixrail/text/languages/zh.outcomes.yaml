results:
  nothing: ^(没有|未)(找到|查到)(任何|相关|匹配的)?(结果|记录), ^无结果
  failure: ^~(未找到|找不到|不存在|失败|超时), ^无法, 权限不足, 拒绝访问, 没有权限, 服务不可用
  setback: 失败, 无效, 被拒绝, 不足, 无法
  success: 成功
causes:
  permission denied: 权限不足, 拒绝访问, 没有权限
  timed out: 超时
  service unavailable: 服务不可用
  invalid arguments: 无效, 参数错误
  not found: 未找到, 找不到, 不存在
